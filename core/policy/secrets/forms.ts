/** A shorter value would turn up in ordinary text. */
export const shortestSecret = 8;
/** `base64` and `openssl` break their output at these columns. */
const wrapWidths = [76, 64];

function base64(bytes: readonly number[]): string {
  return btoa(bytes.map((byte) => String.fromCharCode(byte)).join(""));
}

/**
 * Inside a longer base64 text, such as HTTP's `user:token`, a value starts at one of three offsets. For each offset,
 * this returns the characters that depend on the value alone.
 */
function base64Forms(value: string): string[] {
  const bytes = [...new TextEncoder().encode(value)];
  const [aligned = "", ...shifted] = [0, 1, 2].map((offset) =>
    base64([...new Array<number>(offset).fill(0), ...bytes]).slice(
      Math.ceil((offset * 4) / 3),
      Math.floor(((offset + bytes.length) * 4) / 3),
    ),
  );
  const whole = base64(bytes);
  const wrapped = wrapWidths.flatMap((width) => aligned.match(new RegExp(`.{1,${width}}`, "g")) ?? []);
  return [whole, whole.replaceAll("=", ""), aligned, ...shifted]
    .flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")])
    .concat(wrapped);
}

function urlForms(value: string): string[] {
  const encoded = encodeURIComponent(value.toWellFormed());
  const strict = encoded.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [encoded, strict, encodeURI(value.toWellFormed())].flatMap((form) => [
    form,
    form.replaceAll("%20", "+"),
    form.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
  ]);
}

function jsonForms(value: string): string[] {
  const escaped = JSON.stringify(value).slice(1, -1);
  const ascii = escaped.replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return [escaped, ascii, escaped.replaceAll("/", "\\/"), JSON.stringify(escaped).slice(1, -1)];
}

function formsOf(value: string): string[] {
  // Text is scanned a line at a time, so each line of a value counts too, unless it is only markup.
  const lines = value.split(/\r?\n/).map((line) => line.trim());
  const telling = lines.filter((line) => !/\s/.test(line) || /\S{32}/.test(line));
  return [value, ...telling, ...base64Forms(value), ...urlForms(value), ...jsonForms(value)];
}

let latest = { key: "[]", forms: [] as readonly string[] };

/** Returns every spelling of the known values. The last result is cached, since callers ask for each line. */
export function knownForms(known: readonly string[]): readonly string[] {
  const key = JSON.stringify(known);
  if (key !== latest.key) {
    const isLongEnough = (text: string): boolean => text.length >= shortestSecret;
    const values = known.flatMap((value) => [value, value.trim()]).filter(isLongEnough);
    latest = { key, forms: [...new Set(values.flatMap(formsOf))].filter(isLongEnough) };
  }
  return latest.forms;
}
