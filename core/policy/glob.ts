// The one dialect of globs, which docs/manifest.md describes. Patterns and paths can both come from an agent, so RE2
// does the matching. It never backtracks, whereas a glob library's regular expression for `*a*a*a*a*a*a*a*ab` does
// for seconds.

import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";

const token = /\*\*+\/|\*+|\?|\[[^[\]/]+\]|\{[^{}]*,[^{}]*\}|[^*?[{]+|./gs;

const escaped = (character: string): string => `\\x{${character.codePointAt(0)?.toString(16)}}`;

function characterClass(text: string): string {
  const negated = /^\[[!^]/.test(text);
  const ranges = [...text.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)]
    .filter(([, low = "", high = low]) => (low.codePointAt(0) ?? 0) <= (high.codePointAt(0) ?? 0))
    .map(([, low = "", high = low]) => `${escaped(low)}-${escaped(high)}`);
  // No path has a NUL, which keeps the class from being empty. Routes in web frameworks are folders named like `[id]`.
  return `(?:[${negated ? "^" : ""}\\x00${ranges.join("")}]|${RE2JS.quote(text)})`;
}

const expressionOf = (glob: string): string =>
  glob.replace(token, (text) => {
    if (text.startsWith("*")) return text.endsWith("/") ? "(?:.*/)?" : ".*";
    if (text === "?") return ".";
    if (/^\[./s.test(text)) return characterClass(text);
    if (/^\{./s.test(text)) return `(?:${text.slice(1, -1).split(",").map(expressionOf).join("|")})`;
    return RE2JS.quote(text);
  });

const compiled = new LRUCache<string, RE2JS>({
  max: 500,
  memoMethod: (expression) => RE2JS.compile(expression, RE2JS.DOTALL),
});

/** Tells whether any of the globs matches the whole of a text. */
export function globMatcher(globs: string[]): (text: string) => boolean {
  const expression = globs.map(expressionOf).join("|");
  return (text) => compiled.memo(expression).testExact(text);
}

/** True if the glob matches the path, or a folder that holds it. */
export const globCovers = (glob: string, path: string): boolean =>
  compiled.memo(`${expressionOf(glob)}(?:/.*)?`).testExact(path);
