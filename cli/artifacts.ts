import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { ArtifactRunView } from "../core/contracts/artifacts.ts";
import { short } from "../core/contracts/card.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { safeName, sizeInWords, uniqueName } from "../core/formats/attachments.ts";
import { fileNote, leftOutLine, WHY_WITHHELD } from "../core/formats/left-out.ts";
import { download } from "./factory.ts";
import { indented, table } from "./output.ts";
import { paint } from "./style.ts";

function renderRun({
  key,
  step,
  commit,
  passed,
  files,
  leftOut,
  problem,
  withheld,
}: ArtifactRunView): string {
  const rows = files.map((file) => [file.path, sizeInWords(file.size), fileNote(file, withheld)]);
  const lines = [
    table(rows),
    withheld && WHY_WITHHELD,
    ...leftOut.map((group) => `Left out. ${leftOutLine(group)}`),
    problem,
  ];
  const heading = `── ${step} (step ${key}, ${passed ? "passed" : "failed"} on ${short(commit)})`;
  return `${paint("bold", heading)}\n${indented(lines.filter(Boolean).join("\n"))}`;
}

export const renderRuns = (runs: ArtifactRunView[]): string =>
  runs.map(renderRun).join("\n") ||
  "No gate has left artifacts. A gate's artifacts in the manifest names them.";

/** A name in a folder that nothing has yet. */
const freeName = async (folder: string, wanted: string): Promise<string> =>
  join(folder, uniqueName(safeName(wanted), await readdir(folder)));

/**
 * Saves each run's files in a new folder inside `root`. A box chose their paths, so each part of one is made safe, and
 * every folder and file is created here: nothing is overwritten, and no link is followed.
 */
export async function saveRuns(runs: ArtifactRunView[], root: string): Promise<string[]> {
  const folders = new Map<string, string>();
  async function folderOf(parts: string[]): Promise<string> {
    const [name, id] = [parts.at(-1), parts.join("/")];
    if (name === undefined) return root;
    const known = folders.get(id);
    if (known) return known;
    const folder = await freeName(await folderOf(parts.slice(0, -1)), name);
    await mkdir(folder);
    folders.set(id, folder);
    return folder;
  }

  const saved: string[] = [];
  try {
    await mkdir(root, { recursive: true });
    for (const { key, gate, files } of runs)
      for (const { path, url } of files) {
        if (!url) continue;
        const data = await buffer(await download(url));
        const parts = [`${key}-${gate.replaceAll("/", "-")}`, ...path.split("/")];
        const file = await freeName(await folderOf(parts.slice(0, -1)), parts.at(-1) ?? "");
        await writeFile(file, data, { flag: "wx" });
        saved.push(file);
      }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const message = `The files could not all be saved in ${root}: ${explain(error)}`;
    throw new Refusal("conflict", message, "Name another folder with --output.");
  }
  return saved;
}
