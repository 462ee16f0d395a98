/**
 * Cuts fall only between words. Text is redacted again after it has been cut, and half a token would
 * no longer be recognized.
 */

const answerBytes = 1024 * 1024;

/** The start of a text, with the cut marked. */
export function head(text: string, length: number): string {
  if (text.length <= length) return text;
  let end = length;
  while (end > 0 && !/\s/.test(text.charAt(end))) end--;
  return `${text.slice(0, end)} […]`.trimStart();
}

/** Keeps the last 1 MB of a text, since an agent's answer comes at the end of what it says. */
export function answerFrom(text: string): string {
  if (Buffer.byteLength(text) <= answerBytes) return text;
  const end = Buffer.from(text.slice(-answerBytes)).subarray(-answerBytes).toString();
  const wordEnd = end.search(/\s/);
  return wordEnd === -1 ? "" : end.slice(wordEnd + 1);
}

/** Collects lines in bounded memory, for `answerFrom`. */
export class AnswerLines {
  private lines: string[] = [];
  private length = 0;

  add(line: string): void {
    this.lines.push(line);
    this.length += line.length + 1;
    if (this.length <= 2 * answerBytes) return;
    const kept = this.text();
    this.lines = [kept];
    this.length = kept.length;
  }

  text(): string {
    return answerFrom(this.lines.join("\n"));
  }
}
