/** This is long enough for any browser to have started the download. */
const KEEP_MS = 60_000;

export function downloadFrom(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function download(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  downloadFrom(href, name);
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}
