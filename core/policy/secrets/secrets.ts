import { knownForms } from "./forms.ts";
import { hasKeyHeader, KeyFinder } from "./keys.ts";
import { type Span, shapeIn, shapeSpans } from "./shapes.ts";

/**
 * The kind of secret in an added line, never its value. A finding stops the push, so placeholders
 * and local addresses are not findings.
 *
 * @example
 * secretIn("url = postgres://user:password@localhost/shop", []); // null
 */
export function secretIn(line: string, known: readonly string[]): string | null {
  if (knownForms(known).some((form) => line.includes(form))) return "one of the factory's own secrets";
  return hasKeyHeader(line) ? "a private key" : shapeIn(line);
}

/** Everything is found in the original text, so that hiding one secret cannot break up another. */
function hide(text: string, forms: readonly string[], keys: KeyFinder): string {
  const spans: Span[] = shapeSpans(text).concat(keys.spans(text));
  for (const form of forms) {
    for (let at = text.indexOf(form); at !== -1; at = text.indexOf(form, at + form.length)) {
      spans.push([at, at + form.length]);
    }
  }
  let hidden = "";
  let from = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= from) hidden += `${text.slice(from, start)}[redacted]`;
    from = Math.max(from, end);
  }
  return hidden + text.slice(from);
}

/** Replaces tokens, passwords in URLs, private keys, and `known` values in any usual encoding. */
export function redact(text: string, known: readonly string[]): string {
  return hide(text, knownForms(known), new KeyFinder());
}

/** Works like `redact` on a stream of lines. It remembers when it is inside a private key. */
export function lineRedactor(known: readonly string[]): (line: string) => string {
  const forms = knownForms(known);
  const keys = new KeyFinder();
  return (line) => hide(line, forms, keys);
}
