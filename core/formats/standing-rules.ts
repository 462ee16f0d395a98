// Picks out the few messages that are worth a pass of the tech-lead, which then judges them.

/** `never mind`, `always fails` and `never got` tell of something, and ask for nothing. */
const order = String.raw`(?:always|never|(?:don't|do not) ever) (?!(?:mind|been|got|saw|seen|had|heard|said|did|made|the|an?|\w*[^s\W]s|\w{2,}[^e\W]ed)\b)\S`;

const signs = [
  new RegExp(String.raw`(?:^|[,:–—] ?|- |\b(?:please|and|but|also|so) )${order}`),
  new RegExp(String.raw`\b(?:we|(?:we|you) (?:should|must)) ${order}`),
  /\b(?:from now on|from here on|going forward|in (?:the )?future,|as a rule|by convention|house (?:rule|style))/,
  /\b(?:our|the team's) (?:convention|rule|policy|style) is\b/,
  /\bwe (?:only |don't |do not )?(?:use|prefer|write|put|keep|name|allow|avoid)\b.{0,200}\b(?:here|everywhere|instead|not|in (?:this|our) (?:repo|repository|project|codebase))\b/,
  /\b(?:here|in (?:this|our) (?:repo|repository|project|codebase)),? we (?!(?:need|want|have|are|get|should|could)\b)/,
  /\bwe (?:don't|do not) (?:use|allow)\b/,
];

/**
 * Whether a message in English may state a rule for all later work. Questions, quotations and code do not count.
 *
 * @example
 * readsLikeRule("Never log tokens."); // true
 * readsLikeRule("It always fails on Mondays."); // false
 */
export const readsLikeRule = (text: string): boolean =>
  text
    .toLowerCase()
    .replace(/^```.*?(?:^```|(?!.))/gms, "")
    .replace(/^ *>.*/gm, "")
    .replaceAll("’", "'")
    .replace(/[*_]/g, "")
    .split(/(?<=[.!?;])\s|\n/)
    .map((sentence) => sentence.trim())
    .some((sentence) => !sentence.endsWith("?") && signs.some((sign) => sign.test(sentence)));
