import type { IncomingMessage } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";

/** An error's body may be empty although its headers say that it is compressed. */
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });

const decoders = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** Decompresses a reply so that it can be masked and metered. Some proxies compress although asked not to. */
export function decodedBody(reply: IncomingMessage): Readable {
  const { "content-encoding": content = "", "transfer-encoding": transfer = "" } = reply.headers;
  const codings = `${content},${transfer}`.toLowerCase().split(/[\s,]+/);
  return codings
    .filter((coding) => !["", "identity", "chunked"].includes(coding))
    .reduceRight((body: Readable, coding) => {
      const decoder = decoders.get(coding);
      // An error in any stream of the pipeline reaches the reader of the last one.
      if (decoder) return pipeline(body, decoder(), () => {});
      reply.destroy();
      throw new Error("it is compressed with something other than gzip, deflate or Brotli");
    }, reply);
}
