import { decodeText } from "../../core/formats/decoding.ts";
import { templatePaths, templateText } from "../../core/formats/pulls/template.ts";
import { TEMPLATE_UNITS } from "../../core/formats/report.ts";
import { inert } from "../../core/formats/text.ts";
import type { EffectContext } from "../effects/handler.ts";

/** The repository's pull request template. It is read from the base, so no pass can choose its own. */
export async function pullTemplate({ mirror, forge, job }: EffectContext): Promise<string | null> {
  for (const path of templatePaths(await mirror.listFiles(job.base), forge.templateFolders)) {
    const file = await mirror.readFile(job.base, path, TEMPLATE_UNITS);
    if (!(file instanceof Uint8Array)) continue;
    try {
      const text = templateText(path, inert(decodeText(file)));
      if (text) return text;
    } catch {
      // Like the forges, it passes over a file that is no text or no form.
    }
  }
  return null;
}
