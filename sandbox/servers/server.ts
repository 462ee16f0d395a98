import { statSync } from "node:fs";
import { request } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { limits } from "../../core/contracts/limits.ts";
import type { BoxKind, BoxRecord, Run } from "../kind.ts";

const soonestMs = 25;
const latestMs = 250;
const askAgainMs = 60_000;

export const servingSchema = z.object({ port: z.int(), answerMs: z.int() });
export type Serving = z.infer<typeof servingSchema>;

export const serverFaultSchema = z.enum(["never_answered", "hung", "flooded"]);
export type ServerFault = z.infer<typeof serverFaultSchema>;

/** Watches a command that is a web server, and connects to it. */
export class BoxServer {
  /** Resolves at its first answer. */
  readonly answered: Promise<void>;
  hasAnswered = false;
  private announce: () => void = () => {};

  constructor(
    private readonly kind: BoxKind,
    private readonly box: BoxRecord,
    readonly serving: Serving,
  ) {
    this.answered = new Promise((resolve) => {
      this.announce = resolve;
    });
  }

  connect(): Promise<Duplex> {
    return this.kind.connect(this.box, this.serving.port);
  }

  /** Calls `fail` when the server has to be ended. Returns a function that cancels the watch. */
  watch(run: Run, fail: (fault: ServerFault) => void): () => void {
    const watching = new AbortController();
    const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    const measuring = setInterval(() => {
      if (sizeOf(run.stdout) + sizeOf(run.stderr) > limits.previewOutputBytes) fail("flooded");
    }, latestMs);
    this.untilSilent(watching.signal).then(
      () => fail(this.hasAnswered ? "hung" : "never_answered"),
      () => {},
    );
    return () => {
      clearInterval(measuring);
      watching.abort();
    };
  }

  explain(fault: ServerFault): { message: string; remedy: string } {
    const { port, answerMs } = this.serving;
    const time =
      answerMs < 120_000 ? `${answerMs / 1000} seconds` : `${Math.round(answerMs / 60_000)} minutes`;
    return {
      never_answered: {
        message: `its server did not answer on port ${port} within ${time}, so it was ended.`,
        remedy:
          "Have preview.command listen on $PORT, or give its port as preview.port. If it is only slow, raise preview.timeout_minutes.",
      },
      hung: {
        message: `its server stopped answering for ${time}, so it was ended.`,
        remedy: "Its log may say why.",
      },
      flooded: {
        message: `its server printed over ${limits.previewOutputBytes / 2 ** 20} MB, so it was ended.`,
        remedy: "Have it print less. Its log shows what it repeats.",
      },
    }[fault];
  }

  private async untilSilent(signal: AbortSignal): Promise<void> {
    const { answerMs } = this.serving;
    for (;;) {
      const began = Date.now();
      while (!(await this.answers(began + answerMs - Date.now()))) {
        const waitedMs = Date.now() - began;
        await sleep(Math.min(Math.max(soonestMs, waitedMs / 20), latestMs), null, { signal });
        if (waitedMs >= answerMs) return;
      }
      this.hasAnswered = true;
      this.announce();
      await sleep(Math.min(askAgainMs, answerMs), null, { signal });
    }
  }

  /** Any status counts, since an app need not have a page at its root. */
  private async answers(withinMs: number): Promise<boolean> {
    const connection = await this.connect().catch(() => null);
    if (!connection) return false;
    const headers = { host: `localhost:${this.serving.port}`, connection: "close" };
    const signal = AbortSignal.timeout(Math.max(withinMs, soonestMs));
    return new Promise<boolean>((resolve) => {
      request({ headers, signal, createConnection: () => connection as Socket })
        .once("response", (response) => {
          resolve(true);
          // Some servers crash when a client hangs up in mid-reply.
          response.on("error", () => {}).resume();
        })
        .on("error", () => resolve(false))
        .once("close", () => {
          connection.destroy();
          resolve(false);
        })
        .end();
    });
  }
}
