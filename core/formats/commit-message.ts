/** commitlint's conventional rules allow this many characters in each line of a message. */
export const LINE_UNITS = 100;
const WRAP_UNITS = 72;

export interface Trailers {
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

/**
 * A commit's message. The subject is left as it is, so a conventional one stays conventional.
 *
 * @example
 * commitMessage("fix: add a timeout", "", { card: 10 }); // "fix: add a timeout\n\nBeeverForge-Card: 10"
 */
export function commitMessage(subject: string, body: string, trailers: Trailers): string {
  const { card, coAuthor, signedOffBy } = trailers;
  const credit = `Co-authored-by: ${coAuthor}`;
  const lines = [
    card !== undefined && `BeeverForge-Card: ${card}`,
    coAuthor && credit.length <= LINE_UNITS && credit,
    signedOffBy && `Signed-off-by: ${signedOffBy}`,
  ];
  return [subject, wrapped(body), lines.filter(Boolean).join("\n")].filter(Boolean).join("\n\n");
}

/** Finds the card in a message. Older history names it in a sentence, and not in a trailer. */
export const CARD_LINE = /^BeeverForge(?:-Card:| card) (\d+)(?:, |$)/gm;
