/** This is long enough for any browser to have started the download. */
const KEEP_MS = 60_000;

export function download(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
