import type { Span } from "./shapes.ts";

const marker = /-----(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;

/** Matches what follows a key's header in code that only looks for it, or in a document that omits the body. */
const onlyMentioned =
  /^(?:["'`] ?(?:\)|, ?(?:""|''))|["'`]? (?:in|and|or|is) |\/|(?:\\n| )?(?:\.\.\.|…|[<[({$]))/;

/** Escapes come first, so that the `n` of `\n` is never taken for the start of a body line. */
const bodyPiece = /\\u[\da-fA-F]{4}|\\.|[A-Za-z\d+/=]+/g;
const lineEnd = /^(?:["'`][ ,;+]{0,2})?(?:$|[\r\n]|\\+[rn])/;
const shortestBodyLine = 40;
/** At most this much may stand between two body lines: quotes, a line number, an encrypted key's headers. */
const longestGap = 200;
const longestBlock = 20_000;

export function hasKeyHeader(line: string): boolean {
  if (!line.includes("PRIVATE KEY")) return false;
  return [...line.matchAll(marker)].some(({ index, 0: header, 1: side }) => {
    const end = index + header.length;
    return side === "BEGIN" && !onlyMentioned.test(line.slice(end, end + 10));
  });
}

/**
 * Finds private keys in text that arrives in pieces. The text may be a stream of JSON events, so a match never includes
 * a quote or half an escape, and a header without a body hides nothing after it.
 */
export class KeyFinder {
  /** Characters since the header or the last body line. Infinite outside a key. */
  private gap = Number.POSITIVE_INFINITY;
  private afterBodyLine = false;

  spans(text: string): Span[] {
    const spans: Span[] = [];
    let from = 0;
    let header: number | null = null;
    const markers = text.includes("PRIVATE KEY") ? text.matchAll(marker) : [];
    for (const { index, 0: found, 1: side } of markers) {
      const end = index + found.length;
      const between = text.slice(from, index);
      const isWhole = side === "END" && between.length <= longestBlock && !between.includes('"');
      if (header !== null && isWhole) spans.push([header, end]);
      else {
        this.findBody(between, from, spans);
        if (side === "BEGIN" || this.gap <= longestGap) spans.push([index, end]);
      }
      header = side === "BEGIN" ? index : null;
      this.gap = side === "BEGIN" ? 0 : Number.POSITIVE_INFINITY;
      this.afterBodyLine = false;
      from = end;
    }
    this.findBody(text.slice(from), from, spans);
    return spans;
  }

  private findBody(text: string, offset: number, spans: Span[]): void {
    if (this.gap > longestGap) return;
    let lastBody = -this.gap;
    for (const { index, 0: piece } of text.matchAll(bodyPiece)) {
      if (index - lastBody > longestGap) break;
      const end = index + piece.length;
      const isFull = piece.length >= shortestBodyLine && /[A-Z]/.test(piece);
      // The last line is short. Being base64, it has a multiple of four characters.
      const isLast = this.afterBodyLine && piece.length % 4 === 0 && lineEnd.test(text.slice(end, end + 6));
      if (!isFull && !isLast) continue;
      spans.push([offset + index, offset + end]);
      this.afterBodyLine = isFull;
      lastBody = end;
    }
    this.gap = text.length + 1 - lastBody;
  }
}
