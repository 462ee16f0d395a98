import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Container } from "dockerode";
import tar, { type Header } from "tar-stream";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import type { Progress } from "../../kind.ts";
import { unlessAbsent } from "../daemon.ts";
import { containerShell } from "../exec.ts";
import { root } from "../layout.ts";
import { formsOf } from "../masking.ts";

const largestTextBytes = 4 * 1024 * 1024;
const added = 1;
const deleted = 2;

/**
 * Removes credentials from the text files that `setup` wrote, such as .npmrc, and fails if one is anywhere else. The
 * files are read through Docker, so no program in the container can hide one.
 */
export async function scrub(
  container: Container,
  credentials: Record<string, string>,
  { log, signal }: Progress,
): Promise<void> {
  const secrets = Object.values(credentials);
  const forms = formsOf(secrets);
  if (forms.length === 0) return;
  const cleaned = tar.pack();
  const packed = buffer(cleaned);
  let files = 0;

  for (const top of await changedRoots(container)) {
    const archive = await unlessAbsent(container.getArchive({ path: top }));
    if (!archive) continue;
    const entries = tar.extract();
    const copied = pipeline(archive, entries as unknown as NodeJS.WritableStream, { signal });
    // A refusal below cuts the copy short.
    copied.catch(() => {});
    for await (const entry of entries) {
      const path = posix.join(posix.dirname(top), entry.header.name);
      const { found, text } = await search(entry as AsyncIterable<Buffer>, entry.header, forms);
      const named = forms.some((form) => Buffer.from(`${path} ${entry.header.linkname}`).includes(form));
      if (named || (found && text === null)) throw cannotScrub(redact(path, secrets));
      if (!found || text === null) continue;
      const without = forms.reduce((rest, form) => rest.replaceAll(form.toString("latin1"), "removed"), text);
      const { mode, uid, gid, mtime } = entry.header;
      cleaned.entry({ name: path.slice(1), mode, uid, gid, mtime }, Buffer.from(without, "latin1"));
      log(`A credential of setup was taken out of ${path}\n`);
      files += 1;
      if (await isLinked(container, path)) throw cannotScrub(path);
    }
    await copied;
  }
  cleaned.finalize();
  if (files > 0) await container.putArchive(await packed, { path: "/" });
}

/** Finds hard links. An archive holds such a file once, and rewriting one name would leave the secret in the others. */
async function isLinked(container: Container, path: string): Promise<boolean> {
  const { stdout } = await containerShell(container)('stat -c %h -- "$1"', [path]);
  return Number(stdout) > 1;
}

/** Returns a few paths that together contain all that the container wrote. */
async function changedRoots(container: Container): Promise<string[]> {
  const changes: { Path: string; Kind: number }[] = (await container.changes()) ?? [];
  const kinds = new Map(changes.map(({ Path, Kind }) => [Path, Kind]));
  const parents = new Set(changes.map(({ Path }) => posix.dirname(Path)));
  const others = changes.filter(
    ({ Path, Kind }) =>
      Kind !== deleted &&
      !`${Path}/`.startsWith(`${root}/`) &&
      kinds.get(posix.dirname(Path)) !== added &&
      (Kind === added || !parents.has(Path)),
  );
  return [root, ...others.map(({ Path }) => Path)];
}

/** `text` has one character for each byte, and is null for a file that is large or binary. */
async function search(
  content: AsyncIterable<Buffer>,
  { size = 0 }: Header,
  forms: Buffer[],
): Promise<{ found: boolean; text: string | null }> {
  const chunks: Buffer[] = [];
  let window = Buffer.alloc(0);
  let found = false;
  for await (const chunk of content) {
    window = Buffer.concat([window.subarray(-(forms[0]?.length ?? 1)), chunk]);
    found ||= forms.some((form) => window.includes(form));
    if (size <= largestTextBytes) chunks.push(chunk);
  }
  const whole = found && size <= largestTextBytes ? Buffer.concat(chunks) : null;
  return { found, text: whole && !whole.includes(0) ? whole.toString("latin1") : null };
}

function cannotScrub(path: string): Refusal {
  return new Refusal(
    "invalid",
    `setup left one of its credentials in ${path}, where it cannot be taken out, and an agent could read it.`,
    "Remove that file at the end of setup, or have the tool read the credential from its variable.",
  );
}
