import { limits } from "../../contracts/limits.ts";
import { explain, Refusal } from "../../contracts/refusal.ts";
import { decodeText } from "../decoding.ts";
import { byteLength, inert, plainText, storable } from "../text.ts";
import { readLines } from "./lines.ts";
import { filesNamed, isMarkdownFile } from "./links.ts";
import { sectionsOf } from "./sections.ts";
import { dependencyTexts, parseTicket, splitFrontMatter } from "./ticket.ts";

const NAMED_PROBLEMS = 20;

export interface TicketFile {
  /** Its path within the folder. */
  name: string;
  text: string;
}

export interface FolderTicket {
  file: string;
  title: string;
  frontMatter: string;
  markdown: string;
  /** The files that it depends on. They come before it. */
  after: string[];
  /** The cards that it depends on. */
  dependsOn: number[];
  /** The issues that it depends on, by references such as `ENG-12`. */
  issues: string[];
}

/** A folder's other files, its hidden ones and its README are no tickets. */
export const isTicketFile = (path: string): boolean =>
  isMarkdownFile(path) && !/(?:^|\/)(?:\.|readme\.\w+$|node_modules\/|__MACOSX\/)/i.test(path);

/** It takes sizes alone, so that a folder past a limit need not be read. */
function checkFolderSize(sizes: number[]): void {
  if (sizes.length === 0)
    throw new Refusal(
      "invalid",
      "There are no tickets to import.",
      "Choose a folder with files that end in .md.",
    );
  if (sizes.length > limits.cardsAtOnce || sizes.reduce((sum, size) => sum + size) > limits.importBytes)
    throw new Refusal(
      "too_large",
      `An import takes at most ${limits.cardsAtOnce} files, of ${limits.importBytes / 1024 / 1024} MB together.`,
      "Import the folder in parts.",
    );
}

/** Each problem begins with its file's name. */
export function refuseFiles(problems: string[]): void {
  if (problems.length === 0) return;
  const more = problems.length - NAMED_PROBLEMS;
  const lines = [...problems.slice(0, NAMED_PROBLEMS), ...(more > 0 ? [`And ${more} more.`] : [])];
  throw new Refusal(
    "invalid",
    `Nothing was imported.\n${lines.join("\n")}`,
    "Correct the files, and try again.",
  );
}

const withoutExtension = (path: string): string => path.replace(/\.(?:md|markdown)$/i, "");
const baseOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** One file's names are all the same here, whichever system and editor wrote them. */
export function fileKey(path: string): string {
  const steps: string[] = [];
  for (const step of withoutExtension(path.normalize("NFC").toLowerCase()).split(/[\\/]/)) {
    if (step === "..") steps.pop();
    else if (step !== "." && step !== "") steps.push(step);
  }
  return steps.join("/");
}

/** `title` in the front matter, or else a top heading that the text begins with, or else the file's name. */
function ticketIn({ name, text }: TicketFile): Pick<FolderTicket, "title" | "frontMatter" | "markdown"> {
  const lines = plainText(storable(text)).split("\n");
  const { frontMatter, markdown } = splitFrontMatter(lines.map(inert));
  const start = lines.length - markdown.length;
  const stated = frontMatter
    .map((line) => /^["']?title["']?\s*:(.*)/i.exec(line)?.[1]?.trim())
    .find((value) => value && !/^[>|][-+]?$/.test(value))
    ?.replace(/^(["'])(.*)\1$/, "$2");
  const first = sectionsOf(readLines(markdown))[0]?.lines[0];
  const heading = !stated && first?.level === 1 ? first.text : "";
  const title = stated || heading || withoutExtension(baseOf(name)).replace(/[-_]+/g, " ");
  const rest = lines.slice(start).join("\n");
  return {
    title: inert(storable(title)).replace(/\s+/g, " ").trim(),
    frontMatter: lines.slice(0, start).join("\n"),
    markdown: (heading ? rest.replace(/^\s*#.*/, "") : rest).replace(/^\n+/, ""),
  };
}

/** A card's body, once the files that it depends on are cards. `after` has their names, such as `#3`. */
export function bodyOf({ frontMatter, markdown, dependsOn, issues }: FolderTicket, after: string[]): string {
  // It comes before the text, where no unclosed code fence can swallow it.
  const names = [...after, ...dependsOn.map((id) => `#${id}`), ...issues];
  const line = after.length > 0 && `Depends on ${names.join(", ")}.`;
  return [frontMatter, line, markdown].filter(Boolean).join("\n\n");
}

/** The files that `name` may mean in the file `from`: the one beside it, or at the top, or any that is called so. */
function finder(files: TicketFile[]): (name: string, from: string) => string[] {
  const byKey = new Map(files.map(({ name }) => [fileKey(name), name]));
  const byBase = new Map<string, string[]>();
  for (const [key, name] of byKey) byBase.set(baseOf(key), [...(byBase.get(baseOf(key)) ?? []), name]);
  return (name, from) => {
    const exact = byKey.get(fileKey(`${from}/../${name}`)) ?? byKey.get(fileKey(name));
    return exact ? [exact] : (byBase.get(fileKey(name)) ?? []);
  };
}

/** Each ticket after those that it depends on, and otherwise as they came. */
function inOrder(tickets: FolderTicket[], problems: string[]): FolderTicket[] {
  const byFile = new Map(tickets.map((ticket) => [ticket.file, ticket]));
  const placed = new Set<FolderTicket>();
  function place(file: string, way: string[]): void {
    const ticket = byFile.get(file);
    if (!ticket || placed.has(ticket)) return;
    if (way.includes(file)) {
      problems.push(
        `${file}: It is in a dependency cycle: ${[...way.slice(way.indexOf(file)), file].join(" → ")}.`,
      );
      return;
    }
    for (const other of ticket.after) place(other, [...way, file]);
    placed.add(ticket);
  }
  for (const { file } of tickets) place(file, []);
  return [...placed];
}

/**
 * A folder's tickets in the order in which their cards are made, and all that is wrong with them.
 * `isIssue` tells the tracker's issues from files that are missing.
 */
export function readFolder(
  files: TicketFile[],
  isIssue = (_name: string): boolean => false,
): { tickets: FolderTicket[]; problems: string[] } {
  checkFolderSize(files.map(({ text }) => byteLength(text)));
  const problems: string[] = [];
  const find = finder(files);
  const keys = files.map(({ name }) => fileKey(name));

  function read(file: TicketFile): FolderTicket {
    const { name, text } = file;
    const wrong = (problem: string): void => void problems.push(`${name}: ${problem}`);
    const ticket = ticketIn(file);
    const key = fileKey(name);
    const twin = files.find((other, index) => other !== file && keys[index] === key);
    if (twin) wrong(`Its name is too like that of ${twin.name}.`);
    if (text.trim() === "") wrong("It is empty.");
    else if (ticket.title === "") wrong("It has no title. Begin it with a heading.");
    if (ticket.title.length > limits.titleUnits)
      wrong(`Its title has more than ${limits.titleUnits} characters.`);
    const named = dependencyTexts(text).flatMap((it) =>
      filesNamed(it, (other) => find(other, name).length > 0, isIssue),
    );
    const isCard = (other: string): boolean => /^#\d+$/.test(other);
    const issues = named.filter((other) => isIssue(other) && find(other, name).length === 0);
    const after = [...new Set(named.filter((other) => !isCard(other) && !issues.includes(other)))].flatMap(
      (other) => {
        const found = find(other, name);
        if (found.length === 0) wrong(`It depends on ${other}, which is not among the files.`);
        else if (found.length > 1) wrong(`It depends on ${other}, which could be ${found.join(" or ")}.`);
        else if (/^\d+$/.test(other))
          wrong(`It depends on ${other}. Write ${found[0]} for the file, or #${Number(other)} for the card.`);
        return found.slice(0, 1);
      },
    );
    // A ticket's own parser stops at a file's name, and so misses the cards that are listed after one.
    const listed = after.length > 0 ? named.filter(isCard).map((card) => Number(card.slice(1))) : [];
    const dependsOn = [...new Set([...parseTicket(text).dependsOn, ...listed])];
    return { file: name, ...ticket, after: [...new Set(after)], dependsOn, issues };
  }

  const byName = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  return { tickets: inOrder(byName.map(read), problems), problems };
}

/** For the CLI and the panel, which have the files. None is read if there are too many. */
export async function loadFolder(
  entries: { name: string; size: number; bytes(): Promise<Uint8Array> }[],
): Promise<TicketFile[]> {
  // UTF-16 takes twice the room. The text's own size is checked after it is decoded.
  checkFolderSize(entries.map(({ size }) => size / 2));
  const files: TicketFile[] = [];
  const problems: string[] = [];
  for (const { name, bytes } of entries) {
    try {
      files.push({ name, text: decodeText(await bytes()) });
    } catch (error) {
      problems.push(`${name}: ${explain(error).replace("\n", " ")}`);
    }
  }
  refuseFiles(problems);
  checkFolderSize(files.map(({ text }) => byteLength(text)));
  return files;
}

const stateNotes = {
  new: "",
  exists: "It was imported before.",
  differs: "It was imported before with other text, which its card keeps. Rename the file to get a new card.",
};

/** What people are told beside a file of an import. */
export function importNote(
  file: Pick<FolderTicket, "after" | "dependsOn"> & { state: keyof typeof stateNotes },
): string {
  const first = [...file.after, ...file.dependsOn.map((id) => `#${id}`)];
  return stateNotes[file.state] || (first.length > 0 ? `After ${first.join(", ")}` : "");
}
