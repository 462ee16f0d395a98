import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { Ending } from "../core/contracts/boxes/box.ts";
import { type FrameType, frameHeaderBytes, frameTypes } from "../core/contracts/boxes/sandbox-wire.ts";
import { limits } from "../core/contracts/limits.ts";
import { unlessMissing } from "./files.ts";
import type { KeyedCommand } from "./keyed-command.ts";

const chunkBytes = 64 * 1024;
const pollMs = 50;
/** This is well below the time after which clients and proxies give up on a silent response. */
const heartbeatMs = 15_000;

/** Yields a command's output from its first byte, and then its ending. It reads only as fast as its consumer. */
export async function* followFrames(
  command: KeyedCommand | undefined,
  signal: AbortSignal,
): AsyncGenerator<Buffer, void, void> {
  if (!command) return yield endingFrame({ end: "lost" });
  // The files are opened at once, so that they can be read to the end even if the box is removed meanwhile.
  const files = (["setup", "stdout", "stderr"] as const).flatMap((stream) => {
    const descriptor = unlessMissing(() => openSync(join(command.folder, stream), "r"));
    return descriptor === null ? [] : [{ stream, descriptor, sent: 0 }];
  });
  const buffer = Buffer.allocUnsafe(chunkBytes);
  let wake = (): void => {};
  command.ended.then(() => wake());
  let sentAt = 0;
  try {
    while (!signal.aborted) {
      // The ending is read before the output, since the output is complete once there is an ending.
      const { ending } = command;
      let idle = true;
      for (const file of files) {
        const { stream, descriptor, sent } = file;
        // A server can print many times its limit before it is ended, and nobody needs that.
        const room = command.isServer && stream !== "setup" ? limits.previewOutputBytes - sent : chunkBytes;
        const length = room > 0 ? readSync(descriptor, buffer, { length: Math.min(room, chunkBytes) }) : 0;
        if (length === 0) continue;
        file.sent += length;
        idle = false;
        yield frame(stream, buffer.subarray(0, length));
        if (stream === "setup") break;
      }
      if (!idle) continue;
      if (ending) return yield endingFrame(ending, command.ms);
      if (Date.now() - sentAt >= heartbeatMs) {
        sentAt = Date.now();
        yield frame("heartbeat", Buffer.alloc(0));
        continue;
      }
      await new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, pollMs);
      });
    }
  } finally {
    for (const { descriptor } of files) closeSync(descriptor);
  }
}

function endingFrame(ending: Ending, ms?: number): Buffer {
  return frame("ending", Buffer.from(JSON.stringify({ ...ending, ms })));
}

function frame(type: FrameType, payload: Buffer): Buffer {
  const header = Buffer.alloc(frameHeaderBytes);
  header.writeUInt8(frameTypes.indexOf(type));
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}
