// What follows the prefix in a release's tag. Teams count in many ways, so a version is only ever numbers and what
// stands around them.

/** In the order in which they count: a repository's releases are its tags of the first kind that it has. */
export const kinds = ["plain", "named", "pre-release"] as const;

export interface Version {
  /** As written, such as `1.04.0` or `2024-01-05`. */
  numbers: string;
  parts: string[];
  /** Such as `.Final`, `-prod` or `-rc.1`. */
  suffix: string;
  /** What follows a `+`. */
  build: string;
  kind: (typeof kinds)[number];
}

const suffixes: Record<Version["kind"], RegExp> = {
  plain: /^(?:\.(?:final|release|ga))?$/i,
  named: /^[-_](?:prod|production|stable|release|final|live)$/i,
  "pre-release":
    /^(?:[-.]?(?:alpha|beta|rc|pre|preview|dev|next|canary|a|b|m)|-\d+)(?:[-.]?\d+)?(?:\.\d+)*$/i,
};

/** A dash parts numbers only in a date. Anywhere else it begins a pre-release. */
const pattern =
  /^(20\d\d(?:\d\d){0,2}(?:[-._]\d+)+|\d+(?:[._]\d+)*)((?:[-._]?[a-z]|-\d)[\w.-]*)?(?:\+([\w-]+(?:\.[\w-]+)*))?$/i;

export function parseVersion(text: string): Version | null {
  const [, numbers, suffix = "", build = ""] = (text.length <= 100 && pattern.exec(text)) || [];
  const kind = kinds.find((it) => suffixes[it].test(suffix));
  return numbers && kind ? { numbers, parts: numbers.split(/\D/), suffix, build, kind } : null;
}

const byText = new Intl.Collator("en", { numeric: true }).compare;

/** Above zero if `a` is the later one. `1.9` is the same as `1.9.0`. */
export function compareVersions(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.parts.length, b.parts.length); index++) {
    const difference = BigInt(a.parts[index] ?? 0) - BigInt(b.parts[index] ?? 0);
    if (difference !== 0n) return difference > 0n ? 1 : -1;
  }
  const isEarly = ({ kind }: Version): number => Number(kind === "pre-release");
  return isEarly(b) - isEarly(a) || (isEarly(a) && byText(a.suffix, b.suffix)) || byText(a.build, b.build);
}

export const isPadded = (part: string): boolean => /^0\d/.test(part);

/** Adds one to the last number in a text, and keeps the zeros before it. */
export const raised = (text: string): string =>
  text.replace(/\d+$/, (digits) => String(BigInt(digits) + 1n).padStart(digits.length, "0"));
