import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { TicketFile } from "../../core/formats/tickets/folder.ts";
import { call } from "../factory.ts";
import { print, table } from "../output.ts";
import { titleCell } from "../render.ts";

// Loaded on use, so that --help does not wait for the decoders.
const folders = () => import("../../core/formats/tickets/folder.ts");

/** The paths of the tickets below `folder`, from there. Hidden folders, which can be huge, are not entered. */
async function ticketsIn(folder: string, below = ""): Promise<string[]> {
  const { isTicketFile } = await folders();
  const found: string[] = [];
  for (const entry of await readdir(join(folder, below), { withFileTypes: true })) {
    const name = below + entry.name;
    if (!entry.isDirectory()) found.push(...[name].filter(isTicketFile));
    else if (isTicketFile(`${name}/ticket.md`)) found.push(...(await ticketsIn(folder, `${name}/`)));
  }
  return found;
}

async function readTickets(path: string): Promise<TicketFile[]> {
  const entry = async (name: string, file: string) => ({
    name,
    size: (await stat(file)).size,
    bytes: () => readFile(file),
  });
  const list = async () =>
    (await stat(path)).isDirectory()
      ? Promise.all((await ticketsIn(path)).map((name) => entry(name, join(path, name))))
      : [await entry(basename(path), path)];
  const entries = await list().catch((error) => {
    throw new Refusal("not_found", `${path} cannot be read: ${explain(error)}`, "Check the path.");
  });
  return (await folders()).loadFolder(entries);
}

export function addImport(card: Command): void {
  card
    .command("import <project> <folder>")
    .description("create a card for each Markdown file in a folder, all or none")
    .option("--todo", "put them in To do, not in Backlog")
    .option("--dry-run", "only show what would be created")
    .action(async (project: string, folder: string, options: { todo?: boolean; dryRun?: boolean }) => {
      const input = { project, files: await readTickets(folder) };
      const imported = await (options.dryRun
        ? call("card.preview-import", input)
        : call("card.import", { ...input, todo: options.todo }));
      const { importNote } = await folders();
      const rows = imported.map((it) => [
        it.card ? `#${it.card}` : "new",
        it.file,
        titleCell(it.title),
        importNote(it),
      ]);
      print(imported, () => table(rows, "", ["Card", "File", "Title", "Note"]));
    });
}
