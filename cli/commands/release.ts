import type { Command } from "commander";
import { short } from "../../core/contracts/card.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { rollbackLines, targetNamed, typedVersion } from "../../core/formats/rollback-offer.ts";
import { call, show } from "../factory.ts";
import { confirmed } from "../input.ts";
import { aside, wantsJson } from "../output.ts";

interface Options {
  to?: string;
  as?: string;
  note?: string;
  yes?: boolean;
}

async function rollBack(project: string, { to, as, note, yes }: Options): Promise<void> {
  const { latestRelease: from, rollback: offer } = await call("environments", { project });
  const target = offer ? targetNamed(offer, to) : undefined;
  // Without a target, the action says what is wrong.
  if (from && offer && target && !yes) {
    const version = typedVersion(offer, as);
    aside(rollbackLines(from.tag, target, offer.tagPrefix + version).join("\n"));
    if (wantsJson() || !(await confirmed("Roll production back?")))
      throw new Refusal("invalid", "Nothing was rolled back.", "Add --yes to go ahead without being asked.");
  }
  const seen = {
    from: from?.tag,
    to: target?.tag ?? to,
    commit: target?.commit,
    version: as ?? offer?.version,
  };
  await show(
    "release.rollback",
    { project, note, ...seen },
    (made) =>
      `Tagged ${made.tag} at ${short(made.commit)}, which is ${made.to} again. Your own deployment takes it from there.`,
  );
}

export function addRelease(program: Command): void {
  program
    .command("release")
    .description("change what production runs")
    .command("rollback <project>")
    .description("release an earlier release's commit again, under a new tag")
    .option("--to <tag>", "the earlier release (default: the newest that production has not failed on)")
    .option("--as <version>", "the new tag's version (default: the next version)")
    .option("--note <text>", "for the record")
    .option("--yes", "do not ask first")
    .action(rollBack);
}
