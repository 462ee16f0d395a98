import { probe } from "../../adapters/github-style/connection.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { fieldsWithSecrets, remedyFor } from "../../core/formats/address-secrets.ts";
import { placesOf, pushesUnchecked } from "../../core/formats/repository-address.ts";
import { FEW } from "../../core/policy/merging/change.ts";
import type { Db } from "../../db/connect.ts";
import { troubledIssues } from "../../db/providers/issues.ts";

/** Whether the addresses are safe, and the tokens can do all that is needed. A repository that cannot be read is thrown. */
export async function providerChecks(
  db: Db,
  { project, forge, tracker, mirror }: ProjectPorts,
): Promise<Check[]> {
  const checks: Check[] = fieldsWithSecrets(project).map((field) => ({
    name: "address",
    status: "warning",
    message: `The address in ${field} holds a secret. It works and is masked, but is not encrypted.`,
    remedy: remedyFor(field),
  }));
  if (pushesUnchecked(project)) {
    checks.push({
      name: "forge",
      status: "warning",
      message:
        "Merges are pushed straight to the base branch. Plain git cannot read a host's branch protection, and the host may let an admin's key past it.",
      remedy:
        "On GitHub or Gitea, use --forge github or --forge gitea. Elsewhere, use an account that the protection binds.",
    });
    const push = await probe("push", async () => mirror.tryPush(await forge.remote()));
    if (push.status !== "ok") checks.push(push);
  }
  for (const [port, { site, slug, credential }] of Object.entries(placesOf(project))) {
    const probes = (await (port === "forge" ? forge.site : tracker.board)?.check()) ?? [];
    const lacking = probes
      .filter(({ status }) => status !== "ok")
      .map((check) => ({ ...check, name: `${port}, ${check.name}` }));
    const fine: Check = {
      name: port,
      status: "ok",
      message: `${credential} can do all that is needed on ${site}/${slug}.`,
    };
    checks.push(...(lacking.length > 0 ? lacking : [fine]));
  }
  for (const { card, problem } of (await troubledIssues(db, project.name)).slice(0, FEW))
    checks.push({
      name: `card ${card}`,
      status: "warning",
      message: problem ?? "",
      remedy: `Put that right on the issue, and it is tried again by itself. See: beeverforge card show ${project.name} ${card}`,
    });
  return checks;
}
