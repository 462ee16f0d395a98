import { unlikeHeadings } from "../../../core/formats/log-tags.ts";
import { inert } from "../../../core/formats/text.ts";
import { call } from "../api/call.ts";
import { download } from "../ui/download.ts";
import type { LogRef } from "./source.ts";

export async function downloadLog(log: LogRef): Promise<void> {
  // The browser can keep a blob on disk, and a string only in memory.
  const pages: Blob[] = [];
  let [after, more, unfinished] = [0, true, ""];
  let step: number | undefined;
  while (more) {
    const page = await call("card.logs", { ...log, after });
    const texts = page.chunks.map(({ id, key, name, text }) => {
      const heading = key === step ? "" : `== ${inert(name)} ==\n`;
      const all = unfinished + inert(text);
      const end = all.lastIndexOf("\n") + 1;
      [after, step, unfinished] = [id, key, all.slice(end)];
      return heading + unlikeHeadings(all.slice(0, end));
    });
    pages.push(new Blob(texts));
    more = page.more;
  }
  download(`${log.project}-${log.card}.log`, [...pages, unlikeHeadings(unfinished)]);
}
