import type { Duplex, Readable } from "node:stream";
import type { BoxSpec, Command, Ending, SetupCredentials } from "../core/contracts/boxes/box.ts";
import type { Traffic } from "../core/contracts/boxes/network.ts";
import type { Check } from "../core/contracts/projects/check.ts";
import type { Home } from "./home-files.ts";
import type { BrowserProcess } from "./pictures/browser.ts";

export interface BoxRecord {
  spec: BoxSpec;
  /** The box's own folder in the sandbox's state. Its name is the box's id, unless the box began as a standby. */
  folder: string;
}

/** One run of a program in a box, with the files of the sandbox that its output is appended to. */
export interface Run {
  name: string;
  stdout: string;
  stderr: string;
}

export type Program = Pick<Command, "argv" | "stdin" | "env" | "masked">;
export type SetupFailure = Extract<Ending, { end: "setup_failed" }>;

/** Slow work logs its progress here, and stops when the signal says that nobody waits for it. */
export interface Progress {
  log(data: string | Uint8Array): void;
  signal: AbortSignal;
}

/** What differs between kinds of box. Keys, time-outs, endings and recovery are the same for all. */
export interface BoxKind {
  /** Called once, when the sandbox starts, to clear up after an earlier one. */
  recover?(): void;
  /** Whether the project has a prepared base here. It throws if no box of this kind could be made now. */
  hasBase?(spec: BoxSpec): Promise<boolean>;
  /** Removes the prepared bases that no box has started from since `unusedSince`. */
  dropBases?(unusedSince: number): Promise<void>;
  /** Removes cached images and bases, except those under these cache keys. */
  keepOnly?(cacheKeys: string[]): Promise<void>;
  /**
   * Begins a standby, and runs nothing of the project in it. `prepare` goes on from there if it can, and else starts
   * afresh. Returns false if the prepared base is not there yet.
   */
  standBy?(box: BoxRecord, credentialNames: string[], progress: Progress): Promise<boolean>;
  /** Moves a standby's workspace to the commit of the box that is expected to take it over. */
  checkOutAhead?(box: BoxRecord, spec: BoxSpec): Promise<void>;
  /** Makes the workspace and runs the project's setup, whose output is appended to `logFile`. */
  prepare(
    box: BoxRecord,
    logFile: string,
    signal: AbortSignal,
    credentials?: SetupCredentials,
  ): Promise<SetupFailure | null>;
  /**
   * Launches the program, detached. `record` gets a handle that outlives the sandbox's process. The
   * program never runs unless `record` has returned.
   */
  launch(box: BoxRecord, run: Run, program: Program, record: (handle: string) => void): Promise<void>;
  /** Waits until the run and its descendants are gone. Returns its exit status, or null if it left none. */
  watch(box: BoxRecord, run: Run, handle: string, signal: AbortSignal): Promise<number | null>;
  /** Says whether the box's memory limit killed one of the run's processes. Call it after `watch` has returned. */
  ranOutOfMemory?(run: Run): boolean;
  /** The bytes that the box has written, apart from the output in its folder. It may stop counting above `enough`. */
  diskUse(box: BoxRecord, enough: number): Promise<number>;
  /**
   * Frees space after the disk limit has stopped a run or the preparation. It stops whatever else writes, removes the
   * run's very large files from the workspace, and returns a line for each file.
   */
  makeRoom(box: BoxRecord, run: Run | null, limitMb: number): Promise<string>;
  /** Where a box with `gateway` in its spec reaches the gateway. */
  gatewayUrl(): string;
  /** The port for a web server in the box: the wanted one once it is free, or else any free one. */
  claimPort(box: BoxRecord, wanted: number | null, progress: Progress): Promise<number>;
  /** Connects to a port on the box's loopback. */
  connect(box: BoxRecord, port: number): Promise<Duplex>;
  /** Starts a browser that reaches the box's loopback, and no more of the network than the box does. */
  openBrowser(box: BoxRecord, progress: Progress): Promise<BrowserProcess>;
  traffic?(box: BoxRecord): Traffic;
  /** Makes `watch` return soon. */
  stop(box: BoxRecord, run: Run, handle: string): Promise<void>;
  home(box: BoxRecord): Promise<Home>;
  collect(box: BoxRecord): Promise<Readable | null>;
  /** Undoes `prepare`, even if that did not finish. */
  destroy(box: BoxRecord): Promise<void>;
  check(image: string | null): Promise<Check[]>;
}
