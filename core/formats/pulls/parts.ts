// The factory's parts of a pull request's text stand between hidden marks. All else there is people's.
// A mark has the count and a checksum of the part's lines, so either mark alone finds a part that nobody has edited.

const notes = {
  description: "Once you edit this part, it stays as you leave it.",
  evidence: "This part is rewritten with each update. Write above or below it.",
};
type Name = keyof typeof notes;

const MARK = /<!-- beeverforge (begin|end) (description|evidence) (\d+) ([\da-z]+)\.[^<>\n]* -->/g;

interface Span {
  start: number;
  end: number;
}

/** FNV-1a. Line ends do not count, since a browser sends CRLF for each. */
function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (const character of text.replace(/\s+/g, " ").trim())
    hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** A text between its marks. Whatever looks like a mark in it is none. */
export function markedPart(name: Name, raw: string): string {
  const text = `\n\n${raw.replace(/(?<=<!-- )(?=beeverforge)/g, "\u2060")}\n\n`;
  const id = `${name} ${text.split("\n").length} ${checksum(text)}.`;
  return `<!-- beeverforge begin ${id} ${notes[name]} -->${text}<!-- beeverforge end ${id} -->`;
}

/** Where the part is. An edited one needs both its marks, and there may be no second such pair. */
function locate(body: string, name: Name): (Span & { edited: boolean }) | null {
  const marks = [...body.matchAll(MARK)]
    .filter((match) => match[2] === name)
    .map(({ 0: mark, 1: side, 3: lines, 4: sum, index }) => ({
      begins: side === "begin",
      lines: Number(lines),
      sum,
      start: index,
      end: index + mark.length,
    }));
  const pairs = marks.flatMap((begin, at) => {
    const end = marks[at + 1];
    if (!begin.begins || !end || end.begins || end.sum !== begin.sum) return [];
    return {
      start: begin.start,
      end: end.end,
      edited: checksum(body.slice(begin.end, end.start)) !== begin.sum,
    };
  });
  const whole = pairs.find(({ edited }) => !edited);
  if (whole) return whole;

  for (const { begins, lines, sum, start, end } of marks) {
    // The two line breaks beside the lost mark may have gone with it.
    const text = begins
      ? body
          .slice(end)
          .split("\n", lines - 2)
          .join("\n")
          .trimEnd()
      : body
          .slice(0, start)
          .split("\n")
          .slice(2 - lines)
          .join("\n");
    if (checksum(text) !== sum) continue;
    const found = begins ? { start, end: end + text.length } : { start: start - text.length, end };
    // A person has written between the text and its other mark. That mark is left over, and pairs with nothing.
    return { ...found, edited: false };
  }
  const unquoted = pairs.filter(
    ({ start }) => !/>\s*$/.test(body.slice(body.lastIndexOf("\n", start) + 1, start)),
  );
  return unquoted.length === 1 ? (unquoted[0] ?? null) : null;
}

const replaced = (body: string, { start, end }: Span, text: string): string =>
  body.slice(0, start) + text + body.slice(end);

function textOf(body: string, name: Name): string | null {
  const span = locate(body, name);
  return span && body.slice(span.start, span.end);
}

const LAST_UNMARKED = /^## Cost\s+.*, in \d+ turns?\./m;
const UNMARKED = new RegExp(
  `((?:\\r?\\n){0,2})^(?:${[
    /## (?:\w+, in the (?:reviewing )?agent's words|Why this needs a person|Plan|Gates|Review)\s+(?<fence>`{3,})\r?\n[\s\S]*?\n\k<fence>/,
    /Card \d+ of \S+, at [\da-f]{40}\.(?:\s+Ticket: \S+)?(?:\s+\[Open the card\]\(\S+\))?/,
    /## Cost\s+.*, in \d+ turns?\./,
  ]
    .map(({ source }) => source)
    .join("|")})(?=\\r?$)`,
  "gm",
);

/** Version 0.1 set no marks. Its sections are known by their form, and `fresh` takes the place of the first. */
function overUnmarked(body: string, fresh: string): string {
  let count = 0;
  return body.replace(UNMARKED, (_, gap) => (count++ === 0 ? gap + fresh : ""));
}

/** The evidence, then without what is folded away, and then as a pointer to the card. */
function shorter(evidence: string): string[] {
  const [unfolded = ""] = evidence.replace(MARK, "").split("\n<details>");
  const rest = "There is no room for more here. The rest is on the card.";
  return [evidence, markedPart("evidence", `${unfolded.trim()}\n\n${rest}`), markedPart("evidence", rest)];
}

/**
 * A pull request's text with the factory's parts as they are in `fresh`, in at most `units` characters. A description
 * that people have edited or removed stays so. Where nothing fits, or `fresh` has no marks, the text stays as it is.
 */
export function updatedBody(current: string, fresh: string, units: number): string {
  if (current.trim() === "") return fresh;
  const [description, evidence] = [textOf(fresh, "description"), textOf(fresh, "evidence")];
  if (evidence === null) return current;
  const isUnmarked = LAST_UNMARKED.test(current) && current.search(MARK) < 0;
  const body = isUnmarked ? overUnmarked(current, fresh) : current;

  const old = locate(body, "description");
  const described = old && !old.edited && description ? [replaced(body, old, description), body] : [body];
  const choices = described.flatMap((text) => {
    const span = locate(text, "evidence");
    return shorter(evidence).map((it) => (span ? replaced(text, span, it) : `${text}\n\n${it}`));
  });
  return choices.find((it) => it.length <= units) ?? current;
}
