import { z } from "zod";
import { endingSchema } from "../../core/contracts/boxes/box.ts";
import { frameHeaderBytes, frameTypes } from "../../core/contracts/boxes/sandbox-wire.ts";
import type { Output } from "../../core/ports/box.ts";

/** Decodes the sandbox's output frames. It reads only as fast as its caller does. */
export async function* decodeFrames(body: AsyncIterable<Uint8Array>): AsyncGenerator<Output> {
  let pending = Buffer.alloc(0);
  for await (const chunk of body) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= frameHeaderBytes) {
      const end = frameHeaderBytes + pending.readUInt32BE(1);
      if (pending.length < end) break;
      const type = frameTypes[pending.readUInt8(0)];
      const data = pending.subarray(frameHeaderBytes, end);
      pending = pending.subarray(end);
      if (type === "ending") {
        const { ms, ...ending } = JSON.parse(data.toString());
        yield { ending: endingSchema.parse(ending), ms: z.number().optional().parse(ms) };
      } else if (type && type !== "heartbeat") yield { stream: type, data };
    }
  }
}
