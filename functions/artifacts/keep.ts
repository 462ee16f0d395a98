import { ByteReader } from "../../adapters/byte-reader.ts";
import { sourceOf } from "../../adapters/git/bundles.ts";
import { mimeOf } from "../../adapters/mime.ts";
import type { ArtifactRun } from "../../core/contracts/artifacts.ts";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import type { EffectOf } from "../../core/contracts/jobs/effect.ts";
import { limits } from "../../core/contracts/limits.ts";
import { uniqueName } from "../../core/formats/attachments.ts";
import { describeEnding } from "../../core/formats/endings.ts";
import { isInlineType } from "../../core/formats/inline-types.ts";
import { Choice } from "../../core/policy/artifacts/choice.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { recordArtifactRun } from "../../db/jobs/artifact-runs.ts";
import { readArtifact, saveArtifact } from "../../db/jobs/artifacts.ts";
import { dropKeptFiles, keepFile } from "../../db/jobs/kept-files.ts";
import type { Watch } from "../boxes/command.ts";
import { commandOf } from "../boxes/gate-command.ts";
import { digest } from "../digest.ts";
import { keyOf } from "../effects/commands.ts";
import type { EffectContext } from "../effects/handler.ts";
import { isTransient, knownSecrets } from "../services.ts";
import { readFiles, readListing } from "./fetch.ts";
import { SecretScreen } from "./screen.ts";
import { listScript, readScript } from "./scripts.ts";

const SCRIPT_MS = 2 * 60_000;
const SCRIPT_TRIES = 3;
/** Well below the tries after which a gate's step is given up, which would lose its verdict. */
const WORKER_TRIES = 5;
const LISTING_BYTES = 32 * 1024 * 1024;
/** What the scripts print counts towards the box's disk limit, and must leave room for the gates that follow. */
const DISK_SHARE = 1 / 20;
const SIGNATURE_BYTES = 64 * 1024;

/** A restart of the sandbox has kept a script from starting, or has lost it. */
class Interrupted extends Error {}
/** A script has no result. The message says why, for the card. */
class Unfinished extends Error {}

interface Script {
  spec: BoxSpec;
  key: string;
  script: string;
  signal: AbortSignal;
}

type Outcome = Pick<ArtifactRun, "files" | "leftOut" | "problem">;

/**
 * Runs a script in the gate's box while `read` takes its output. The script gets no credential, so the box masks
 * nothing: that would damage a binary file, and hide from the worker that it holds a secret.
 */
async function withOutput<T>(
  context: EffectContext,
  { spec, key, script, signal }: Script,
  read: (reader: ByteReader) => Promise<T>,
): Promise<T> {
  const { box } = context;
  // A list of files can be longer than an argument may be.
  await box.start(spec, { ...commandOf(key, ["sh", "-s"], SCRIPT_MS), stdin: script }, sourceOf(context));
  async function* stdout(): AsyncGenerator<Uint8Array> {
    for await (const item of box.follow(spec.id, key, signal)) {
      if (!("ending" in item)) {
        if (item.stream === "stdout") yield item.data;
      } else if (item.ending.end === "lost" || item.ending.end === "not_started") throw new Interrupted();
      else if (item.ending.end !== "exited") throw new Unfinished(describeEnding(item.ending));
    }
  }
  const chunks = stdout();
  const result = await read(new ByteReader(chunks)).finally(() => chunks.return(undefined));
  // The box runs one command at a time, so a script that goes on printing would hold up the next gate.
  await box.kill(spec.id, key);
  return result;
}

/** Stores the files, and notes each in `outcome` as it goes, so that a failure keeps what came before it. */
async function collect(
  context: EffectContext,
  {
    spec,
    patterns,
    attempt,
    signal,
  }: { spec: BoxSpec; patterns: string[]; attempt: number; signal: AbortSignal },
  outcome: Outcome,
): Promise<void> {
  const { db, job, open, project } = context;
  // With the script in its key, a later try never takes another script's output for its own.
  const at = (script: string): Script => ({
    spec,
    key: `${open.key}-files-${attempt}-${digest(script).slice(0, 16)}`,
    script,
    signal,
  });
  const secrets = await knownSecrets(context);
  const choice = new Choice(patterns, secrets);
  const diskBytes = Math.floor(project.diskMb * 1024 * 1024 * DISK_SHARE);
  const listingBytes = Math.min(LISTING_BYTES, diskBytes);
  const list = at(listScript(keyOf(context), patterns, listingBytes));
  outcome.problem = await withOutput(context, list, (reader) => readListing(reader, choice, listingBytes));
  let room = Math.min(limits.runArtifactBytes, diskBytes);
  const chosen = choice.chosen(room, outcome.problem === null);
  const hadCredentials = project.gateCredentials.length + project.setupCredentials.length > 0;
  const screen = new SecretScreen(secrets, hadCredentials);
  // No search finds a credential that a picture shows. An operator could have any code run beside it anyway.
  const owner = { jobId: job.id, key: open.key, role: hadCredentials ? "operator" : "viewer" } as const;

  async function store(reader: ByteReader): Promise<void> {
    for await (const [listed, sent] of readFiles(reader, chosen)) {
      const data = sent ? await screen.clean(listed.path, sent) : "unread";
      // Redacting can make a file longer.
      if (typeof data === "string" || data.length > Math.min(room, limits.artifactBytes)) {
        choice.leaveOut(listed.path, typeof data === "string" ? data : "full");
        continue;
      }
      room -= data.length;
      const shown = redact(listed.path, secrets);
      const taken = outcome.files.map((file) => file.path);
      const path = taken.includes(shown) ? uniqueName(shown, taken) : shown;
      const type = await mimeOf(data.subarray(0, SIGNATURE_BYTES));
      const isPicture = isInlineType(type);
      await keepFile(db, { ...owner, path, imageType: isPicture ? type : null, data });
      outcome.files.push({ path, size: data.length, isPicture, redacted: !sent?.equals(data) });
    }
  }
  try {
    if (chosen.length > 0) await withOutput(context, at(readScript(chosen)), store);
  } finally {
    outcome.leftOut = choice.leftOut;
  }
}

/** Runs on the change always matter. One that only serves to compare matters if it is red. */
const isWorthKeeping = ({ of }: EffectOf<"gate">, passed: boolean): boolean =>
  of === undefined || of === "again" || (of !== "baseline" && !passed);

/**
 * Keeps the files that a gate has just written. Trouble with them is noted with the run, and is never the gate's. Only
 * an outage or a shutdown is thrown, after which the next try goes on from the same commands in the box.
 */
export async function keepArtifacts(
  context: EffectContext,
  effect: EffectOf<"gate">,
  { spec, passed }: { spec: BoxSpec; passed: boolean },
  watch: Watch,
): Promise<void> {
  const { db, job, open } = context;
  const { gate, name: step, commit } = effect;
  const { key } = open;
  const patterns = gate.artifacts;
  if (!patterns || !isWorthKeeping(effect, passed) || (await readArtifact(db, job.id, `files:${key}`)))
    return;
  const signal = AbortSignal.any([watch.closing, watch.ending]);
  const tries = Number(String((await readArtifact(db, job.id, `files-tries:${key}`)) ?? 0)) + 1;
  await saveArtifact(db, job.id, `files-tries:${key}`, Buffer.from(String(tries)));

  for (let attempt = 1; ; attempt++) {
    const outcome: Outcome = { files: [], leftOut: [], problem: null };
    await dropKeptFiles(db, job.id, [key]);
    try {
      if (tries > WORKER_TRIES)
        throw new Unfinished(`an outage or a restart broke it off ${WORKER_TRIES} times`);
      await collect(context, { spec, patterns, attempt, signal }, outcome);
    } catch (error) {
      if (watch.ending.aborted) return dropKeptFiles(db, job.id, [key]);
      if (watch.closing.aborted || isTransient(error)) throw error;
      if (error instanceof Interrupted && attempt < SCRIPT_TRIES) continue;
      if (!(error instanceof Unfinished)) context.warn(`Keeping the artifacts of ${job.id}`, error);
      outcome.problem =
        error instanceof Unfinished
          ? `The copying of its files did not finish: ${error.message.replace(/\.?$/, ".")}`
          : "Its files could not all be kept. The worker's log says why.";
    }
    outcome.files.sort((a, b) => a.path.localeCompare(b.path, "en", { numeric: true }));
    return recordArtifactRun(db, job, { key, step, gate: gate.name, commit, passed, ...outcome });
  }
}
