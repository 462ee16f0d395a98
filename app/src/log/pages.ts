import type { LogChunk } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import type { JobRef } from "../card/job-ref.ts";

/** A job's log, or with a key one step's. */
export interface LogRef extends JobRef {
  key?: number;
}

/** What is stored after a chunk, page by page. */
export async function* pagesOf(log: LogRef, after: number): AsyncGenerator<LogChunk[]> {
  let page = await call("card.logs", { ...log, after });
  yield page.chunks;
  while (page.more) {
    page = await call("card.logs", { ...log, after: page.chunks.at(-1)?.id });
    yield page.chunks;
  }
}
