import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Picture,
  type PictureReply,
  type PictureRequest,
  pictureSchema,
} from "../../core/contracts/boxes/pictures.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { Queue } from "../../core/queue.ts";
import type { Progress } from "../kind.ts";
import type { Serving } from "../servers/server.ts";
import type { BrowserProcess } from "./browser.ts";
import type { Visit } from "./visit.ts";

const replyMs = 10_000;
const startMs = 120_000;
/** A page gets as long as its server has to answer, within these bounds. */
const pageMs = { least: 30_000, most: 120_000 };
/** All that the browser may say during one visit. */
const chatterBytes = 256 * 1024 * 1024;

interface CameraOptions {
  /** The path of the program that drives the browser. */
  photographer: string;
  /** For that program's temporary files. */
  folder: string;
  serving: Serving;
  openBrowser(progress: Progress): Promise<BrowserProcess>;
  /** Its signal is aborted when the server ends. */
  progress: Progress;
}

interface Session {
  browser: BrowserProcess;
  driver: ChildProcess;
  /** Aborted, with the end of a sentence, once it is of no more use. */
  broken: AbortController;
  heardBytes: number;
}

/**
 * Takes pictures of one web server's pages, one at a time. The browser is driven from a process of its own, since a
 * page decides how much there is to read, and must neither stall nor crash the sandbox.
 */
export class Camera {
  private readonly queue = new Queue();
  private readonly underWay = new Map<string, Promise<Picture>>();
  private session: Session | null = null;

  constructor(private readonly options: CameraOptions) {}

  /** Waits a few seconds for the picture. Asking again joins the same attempt. */
  async take(request: PictureRequest): Promise<PictureReply> {
    const key = JSON.stringify(request);
    const attempt = this.underWay.get(key) ?? this.queue.add(() => this.visit(request));
    this.underWay.set(key, attempt);
    const reply = await Promise.race([attempt, sleep(replyMs, "pending" as const, { ref: false })]);
    if (reply !== "pending") this.underWay.delete(key);
    return this.options.progress.signal.aborted ? null : reply;
  }

  /** Call it after the signal has been aborted. */
  close(): Promise<void> {
    return this.queue.add(() => this.endSession());
  }

  private async visit(request: PictureRequest): Promise<Picture> {
    const { serving, progress } = this.options;
    let session: Session;
    try {
      if (this.session?.broken.signal.aborted) await this.endSession();
      session = this.session ?? (await this.startSession());
    } catch (error) {
      await this.endSession();
      return { end: "no_browser", reason: explain(error) };
    }
    if (!progress.signal.aborted) progress.log(`Taking a picture of ${request.path} (${request.screen})\n`);
    const withinMs = Math.min(Math.max(serving.answerMs, pageMs.least), pageMs.most);
    session.heardBytes = 0;
    session.driver.send({ ...request, port: serving.port } satisfies Visit);
    try {
      return pictureSchema.parse(await this.nextMessage(session, withinMs));
    } catch (error) {
      await this.endSession();
      return { end: "unloaded", reason: explain(error), status: null, errors: [] };
    }
  }

  private async startSession(): Promise<Session> {
    const { photographer, folder, openBrowser, progress } = this.options;
    progress.signal.throwIfAborted();
    const browser = await openBrowser(progress);
    const driver = fork(photographer, {
      env: { TMPDIR: folder },
      execArgv: ["--max-old-space-size=512"],
      stdio: ["pipe", "pipe", "ignore", "ipc"],
    });
    const session: Session = { browser, driver, broken: new AbortController(), heardBytes: 0 };
    this.session = session;
    const crash = (): void => session.broken.abort("it crashed the browser, perhaps for lack of memory");
    driver.on("error", crash).once("exit", crash);
    driver.stdout?.pipe(browser.input.on("error", crash));
    driver.stdin?.on("error", crash);
    browser.output.once("close", crash).on("data", (chunk: Buffer) => {
      session.heardBytes += chunk.length;
      if (session.heardBytes > chatterBytes)
        session.broken.abort("it flooded the browser's console or network");
      else driver.stdin?.write(chunk);
    });
    await this.nextMessage(session, startMs).catch(() => {
      const remedy = "Check that the box has memory and processes to spare.";
      throw new Refusal("unavailable", `Chromium did not start. ${browser.said()}`.trim(), remedy);
    });
    return session;
  }

  private async nextMessage({ driver, broken }: Session, withinMs: number): Promise<unknown> {
    const late = setTimeout(
      () => broken.abort(`it did not load within ${withinMs / 1000} seconds`),
      withinMs,
    );
    try {
      const signal = AbortSignal.any([broken.signal, this.options.progress.signal]);
      return (await once(driver, "message", { signal }))[0];
    } catch (error) {
      throw broken.signal.aborted ? new Error(broken.signal.reason) : error;
    } finally {
      clearTimeout(late);
    }
  }

  private async endSession(): Promise<void> {
    const { session } = this;
    this.session = null;
    session?.driver.kill("SIGKILL");
    // Whatever is left of the browser goes with its box.
    await session?.browser.close().catch(() => {});
  }
}
