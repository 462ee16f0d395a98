import { identityIn } from "./git-identity.ts";

/** commitlint's conventional rules allow this many characters in each line of a message. */
export const LINE_UNITS = 100;
const WRAP_UNITS = 72;

/** How the subject of a conventional commit starts, such as `fix(http)!: `. */
export const CONVENTIONAL_TYPE = /^[a-z]+(\([^)]*\))?!?: /;

interface Trailers {
  card?: number;
  /** These two are in the form `NAME <EMAIL>`. */
  coAuthor?: string | null;
  signedOffBy?: string | null;
}

/** Breaks lines at spaces. A word is cut only if no line could hold it. */
function wrapped(text: string): string {
  const line = new RegExp(`\\S.{0,${WRAP_UNITS - 1}}(?= |$)|\\S{1,${LINE_UNITS}}`, "gu");
  return text.replace(/.+/g, (it) => (it.match(line) ?? []).join("\n"));
}

/** Anybody can choose their name on a forge, so it loses what could close an issue, notify somebody or skip CI. */
function credit(address: string): string | null {
  const { name = "", email = "" } = identityIn(address) ?? {};
  const plain = name.match(/[\p{L}\p{M}\p{N}.'’_-]+/gu)?.join(" ");
  if (!plain || !/^[\w.+'-]+@[\w.-]+$/.test(email)) return null;
  const lines = [plain, email.split("@")[0]].map((it) => `Co-authored-by: ${it} <${email}>`);
  return lines.find((line) => line.length <= LINE_UNITS) ?? null;
}

/**
 * A commit's message. The subject is left as it is, so a conventional one stays conventional.
 *
 * @example
 * commitMessage("fix: add a timeout", "", { card: 10 }); // "fix: add a timeout\n\nBeeverForge-Card: 10"
 */
export function commitMessage(subject: string, body: string, trailers: Trailers): string {
  const { card, coAuthor, signedOffBy } = trailers;
  const lines = [
    card !== undefined && `BeeverForge-Card: ${card}`,
    coAuthor && credit(coAuthor),
    signedOffBy && `Signed-off-by: ${signedOffBy}`,
  ];
  return [subject, wrapped(body), lines.filter(Boolean).join("\n")].filter(Boolean).join("\n\n");
}

/** Finds the card in a message. Older history names it in a sentence, and not in a trailer. */
export const CARD_LINE = /^BeeverForge(?:-Card:| card) (\d+)(?:, |$)/gm;

export const cardsIn = (message: string): number[] =>
  [...message.matchAll(CARD_LINE)].map(([, card]) => Number(card));

/** Git's own words, which conventional-commit tools pass over. */
export const mergeSubject = (other: string, branch: string): string =>
  `Merge branch '${other}' into ${branch}`;

export const revertLine = (commit: string): string => `This reverts commit ${commit}.`;
