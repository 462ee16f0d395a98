import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type Command, type Ending, endingSchema } from "../core/contracts/boxes/box.ts";
import type { PictureReply, PictureRequest } from "../core/contracts/boxes/pictures.ts";
import type { ServerState } from "../core/contracts/boxes/sandbox-wire.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { withFiles } from "./command-files.ts";
import type { DiskLimit } from "./disk-limit.ts";
import { progressTo, readRecord, writeRecord } from "./files.ts";
import { unpackHome } from "./home-files.ts";
import type { BoxKind, BoxRecord, Run, SetupFailure } from "./kind.ts";
import { Camera } from "./pictures/camera.ts";
import { BoxServer, serverFaultSchema, servingSchema } from "./servers/server.ts";
import { startWatchdog } from "./watchdog.ts";

const stopReasonSchema = z.enum([
  "timed_out",
  "silent",
  "killed",
  "out_of_disk",
  ...serverFaultSchema.options,
]);
type StopReason = z.infer<typeof stopReasonSchema>;

const launchSchema = z.object({
  handle: z.string(),
  timeoutAt: z.number(),
  silenceMs: z.number().nullable(),
  stoppedAs: stopReasonSchema.nullable(),
  serving: servingSchema.optional(),
  at: z.number().optional(),
});
type Launch = z.infer<typeof launchSchema>;

const killedBySignal = 128 + 9;
const stopAgainMs = 1000;
const serverStateMs = 10_000;
const outOfDisk = new Error("The box is over its disk limit.");

/**
 * One command, from its acceptance to its ending. Its folder holds its output, `launch.json` from just
 * before it runs, and `ending.json`. A sandbox that restarts goes on from those.
 */
export class KeyedCommand {
  readonly folder: string;
  readonly ended: Promise<Ending>;
  ending: Ending | null = null;
  /** Set from its launch on, if the command is a web server. */
  server: BoxServer | null = null;
  private camera: Camera | null = null;
  /** Aborted once the command's processes are gone. */
  private readonly over = new AbortController();
  private readonly served: Promise<void>;
  private announceServed: () => void = () => {};
  private announce: (ending: Ending) => void = () => {};
  private launch: Launch | null = null;
  private begun = false;
  private readonly cancel = new AbortController();
  private readonly run: Run;

  constructor(
    private readonly kind: BoxKind,
    private readonly box: BoxRecord,
    key: string,
    private readonly disk: DiskLimit,
    /** Aborted when the sandbox closes. From then on the folder belongs to the next sandbox. */
    private readonly closing: AbortSignal,
  ) {
    this.folder = join(box.folder, "commands", key);
    this.run = { name: key, stdout: join(this.folder, "stdout"), stderr: join(this.folder, "stderr") };
    this.ended = new Promise((resolve) => {
      this.announce = resolve;
    });
    this.served = new Promise((resolve) => {
      this.announceServed = resolve;
    });
  }

  accept(): void {
    mkdirSync(this.folder, { recursive: true });
    for (const stream of ["setup", "stdout", "stderr"]) writeFileSync(join(this.folder, stream), "");
  }

  /** Reads what an earlier sandbox process left. If the command has not ended, call `supervise` next. */
  recover(): void {
    this.launch = readRecord(join(this.folder, "launch.json"), launchSchema);
    this.ending = readRecord(join(this.folder, "ending.json"), endingSchema);
    if (!this.launch) this.ending ??= { end: "not_started" };
    if (this.ending) this.announce(this.ending);
  }

  async execute(
    command: Command,
    prepare: (logFile: string, signal: AbortSignal) => Promise<SetupFailure | null>,
  ): Promise<void> {
    if (this.ending || this.closing.aborted) return;
    this.begun = true;
    const cancel = (): void => this.cancel.abort();
    const { signal } = this.cancel;
    this.closing.addEventListener("abort", cancel);
    try {
      const failure = await this.disk.during(
        () => prepare(join(this.folder, "setup"), signal),
        () => this.cancel.abort(outOfDisk),
        (error) => this.report(error),
      );
      signal.throwIfAborted();
      if (failure) return this.end(failure);
      if (command.home) await unpackHome(await this.kind.home(this.box), Buffer.from(command.home, "base64"));
      const program = command.files ? await withFiles(await this.kind.home(this.box), command) : command;
      const { timeoutMs, silenceMs, serves } = command;
      const progress = progressTo(join(this.folder, "setup"), signal);
      const serving = serves && {
        ...serves,
        port: await this.kind.claimPort(this.box, serves.port, progress),
      };
      const env = { ...program.env, ...(serving && { PORT: String(serving.port) }) };
      await this.kind.launch(this.box, this.run, { ...program, env }, (handle) => {
        signal.throwIfAborted();
        const at = Date.now();
        this.record({ handle, at, timeoutAt: at + timeoutMs, silenceMs, stoppedAs: null, serving });
      });
    } catch (error) {
      if (signal.reason === outOfDisk) {
        await this.makeRoom(null);
        return this.end({
          end: "box_failed",
          ...diskLimitReached(this.disk.mb, this.box.spec.project, "setup"),
        });
      }
      if (!this.launch) return this.end(signal.aborted ? { end: "killed" } : boxFailure(error));
    } finally {
      this.closing.removeEventListener("abort", cancel);
    }
    await this.supervise();
  }

  async supervise(): Promise<void> {
    if (!this.launch) return;
    const stopWatchdog = startWatchdog(this.run, this.launch, (reason) => this.stop(reason));
    if (this.launch.stoppedAs) this.stop(this.launch.stoppedAs);
    const { handle, serving } = this.launch;
    this.server = serving ? new BoxServer(this.kind, this.box, serving) : null;
    this.server?.answered.then(this.announceServed);
    const stopServerWatch = this.server?.watch(this.run, (fault) => this.stop(fault));
    const code = await this.disk
      .during(
        () => this.kind.watch(this.box, this.run, handle, this.closing),
        () => this.stop("out_of_disk"),
        (error) => this.report(error),
      )
      .catch((error) => {
        this.report(error);
        return null;
      });
    stopWatchdog();
    stopServerWatch?.();
    this.over.abort();
    await this.camera?.close();
    const { stoppedAs } = this.launch;
    // A command that finished by itself keeps its status, even if its time ran out while the sandbox was down.
    const stopped = code === null || code === killedBySignal ? stoppedAs : null;
    if (stopped === "out_of_disk") {
      await this.makeRoom(this.run);
      this.end({ end: stopped, ...diskLimitReached(this.disk.mb, this.box.spec.project, "command") });
    } else if (stopped === "timed_out" || stopped === "silent" || stopped === "killed")
      this.end({ end: stopped });
    else if (stopped && this.server) this.end({ end: "server_failed", ...this.server.explain(stopped) });
    else if (code === null) this.end({ end: "lost" });
    else
      this.end({ end: "exited", code, ...(this.kind.ranOutOfMemory?.(this.run) && { outOfMemory: true }) });
  }

  /** How long it ran, once it has ended. */
  get ms(): number | undefined {
    const ended = statSync(join(this.folder, "ending.json"), { throwIfNoEntry: false });
    return ended && this.launch?.at && Math.max(0, Math.round(ended.mtimeMs - this.launch.at));
  }

  /** True from its launch on, also after a restart of the sandbox. */
  get isServer(): boolean {
    return this.launch?.serving !== undefined;
  }

  /** Waits a few seconds for the web server to answer, or for the command to end. */
  async serverState(): Promise<ServerState> {
    await Promise.race([this.served, this.ended, sleep(serverStateMs, null, { ref: false })]);
    return { port: this.server?.hasAnswered ? this.server.serving.port : null, ended: this.ending !== null };
  }

  /** Waits a few seconds for a picture of one of the web server's pages. `photographer` is the path of that program. */
  async picture(request: PictureRequest, photographer: string): Promise<PictureReply> {
    const { server, folder, over } = this;
    if (this.ending || over.signal.aborted) return null;
    if (!server?.hasAnswered) return (await this.serverState()).ended ? null : "pending";
    this.camera ??= new Camera({
      photographer,
      folder,
      serving: server.serving,
      openBrowser: (progress) => this.kind.openBrowser(this.box, progress),
      progress: progressTo(join(folder, "setup"), over.signal),
    });
    return this.camera.take(request);
  }

  /** Whether the command was stopped for silence. This is true even before its processes are killed. */
  wentSilent(): boolean {
    return this.launch?.stoppedAs === "silent";
  }

  async kill(): Promise<void> {
    if (this.ending) return;
    if (this.launch) this.stop("killed");
    else if (this.begun) this.cancel.abort();
    else this.end({ end: "killed" });
    await this.ended;
  }

  private stop(reason: StopReason): void {
    const { launch } = this;
    if (!launch || this.ending || this.closing.aborted) return;
    if (!launch.stoppedAs) {
      launch.stoppedAs = reason;
      this.tryToWrite("launch.json", launch);
    }
    this.kind.stop(this.box, this.run, launch.handle).catch((error) => {
      this.report(error);
      setTimeout(() => this.stop(reason), stopAgainMs).unref();
    });
  }

  private async makeRoom(run: Run | null): Promise<void> {
    if (this.closing.aborted) return;
    await this.kind
      .makeRoom(this.box, run, this.disk.mb)
      .then((removed) => appendFileSync(this.run.stderr, removed && `\n${removed}`))
      .catch((error) => this.report(error));
  }

  private record(launch: Launch): void {
    writeRecord(join(this.folder, "launch.json"), launch);
    this.launch = launch;
  }

  private end(ending: Ending): void {
    if (this.closing.aborted) return;
    this.tryToWrite("ending.json", ending);
    this.ending = ending;
    this.announce(ending);
  }

  /** A full disk must not prevent stopping a command, or telling its followers that it has ended. */
  private tryToWrite(file: string, value: unknown): void {
    try {
      writeRecord(join(this.folder, file), value);
    } catch (error) {
      this.report(error);
    }
  }

  private report(error: unknown): void {
    if (!this.closing.aborted) console.error(`Box ${this.box.spec.id}, ${this.run.name}: ${explain(error)}`);
  }
}

const diskLimitReached = (mb: number, project: string, what: "setup" | "command") => ({
  message: `The box wrote more than its disk limit of ${mb} MB, so its ${what} was stopped.`,
  remedy: `Mend what writes so much, or raise the limit: beeverforge project set ${project} --disk-mb ${mb * 2}`,
});

function boxFailure(error: unknown): Ending {
  if (error instanceof Refusal) return { end: "box_failed", message: error.message, remedy: error.remedy };
  return {
    end: "box_failed",
    message: `The box could not be made: ${explain(error)}`,
    remedy: "Run beeverforge doctor, put right what it reports, and resume.",
  };
}
