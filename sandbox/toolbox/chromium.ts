import { createReadStream, createWriteStream, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress } from "node:zlib";
import { extractFiles } from "./download.ts";

/** The fonts are the package's, those beside the launcher, and the system's. Open Sans stands in for any that is missing. */
const fontSettings = `<?xml version="1.0"?>
<fontconfig>
  <dir prefix="relative">fonts</dir>
  <dir prefix="xdg">fonts</dir>
  <dir>/usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
${["sans", "sans-serif", "system-ui"].map((name) => `  <alias><family>${name}</family><prefer><family>Open Sans</family></prefer></alias>`).join("\n")}
  <alias><family>serif</family><prefer><family>DejaVu Serif</family></prefer></alias>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <match target="pattern"><edit name="family" mode="append_last"><string>Open Sans</string></edit></match>
</fontconfig>
`;

/** The package holds the browser, its libraries and its fonts, each compressed by itself. */
export async function unpackChromium(packed: string, folder: string): Promise<void> {
  const source = (name: string) => createReadStream(join(packed, `${name}.br`));
  const program = createWriteStream(join(folder, "chromium"), { mode: 0o755, flush: true });
  await pipeline(source("chromium"), createBrotliDecompress({ chunkSize: 1024 * 1024 }), program);
  for (const name of ["al2023", "fonts", "swiftshader"])
    await extractFiles([source(`${name}.tar`), createBrotliDecompress()], folder, folder);
  writeFileSync(join(folder, "fonts.conf"), fontSettings, { flush: true });
}
