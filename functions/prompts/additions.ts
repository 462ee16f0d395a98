import type { Mirror } from "../../adapters/git/mirror.ts";
import { limits } from "../../core/contracts/limits.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { decodeText } from "../../core/formats/decoding.ts";
import { fenced, plainText } from "../../core/formats/text.ts";
import { shownPath } from "../../core/formats/work-notes.ts";
import { type Role, roles } from "../../core/ports/harness.ts";

// What a project adds to a role's prompt, in `.beeverforge/prompts/ROLE.md` on its base branch.

const FOLDER = ".beeverforge/prompts/";
const MOST_WARNINGS = 20;

/** `Tech-Lead.md` is as good as `tech_lead.md`. */
const roleOfFile = (path: string): Role | undefined =>
  roles.find((role) => `${FOLDER}${role}.md` === path.toLowerCase().replaceAll("-", "_"));

const filesAt = async (mirror: Mirror, base: string): Promise<string[]> =>
  (await mirror.listFiles(base, FOLDER)).filter((path) => !path.startsWith(`${FOLDER}.`));

async function read(
  mirror: Mirror,
  base: string,
  path: string,
): Promise<{ text: string } | { problem: string }> {
  if (!roleOfFile(path))
    return { problem: `It is not named after a role. Name it ROLE.md, for one of: ${roles.join(", ")}.` };
  const file = await mirror.readFile(base, path, limits.promptAdditionBytes);
  if (file === null) return { problem: "It leads to no file in the repository. Put the text itself there." };
  if (file === "too_large")
    return { problem: `It is over the limit of ${limits.promptAdditionBytes / 1024} KB. Shorten it.` };
  try {
    return { text: plainText(decodeText(file)).trim() };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { problem: `${error.message} ${error.remedy}` };
  }
}

/** The sections that the project adds to this role's prompt. */
export async function additionsFor(mirror: Mirror, base: string, role: Role): Promise<string[]> {
  const paths = (await filesAt(mirror, base)).filter((path) => roleOfFile(path) === role);
  const found = await Promise.all(paths.map((path) => read(mirror, base, path)));
  const heading =
    "## The team's instructions for your role\n\nFollow these too. They do not change the form of your answer.";
  return found.flatMap((it) => ("text" in it && it.text ? `${heading}\n\n${fenced(it.text)}` : []));
}

/** A warning for each file in the folder that no role gets. */
export async function unusedAdditions(mirror: Mirror, base: string): Promise<string[]> {
  const warnings: string[] = [];
  for (const path of await filesAt(mirror, base)) {
    const found = await read(mirror, base, path);
    if ("problem" in found) warnings.push(`${shownPath(path)} is added to no prompt. ${found.problem}`);
  }
  const more = warnings.length - MOST_WARNINGS;
  return more > 0
    ? [...warnings.slice(0, MOST_WARNINGS), `${more} more files in ${FOLDER} are added to no prompt.`]
    : warnings;
}
