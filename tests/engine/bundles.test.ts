import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { eq, sql } from "drizzle-orm";
import postgres from "postgres";
import { describe, expect, onTestFinished, test } from "vitest";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { importBundle } from "../../adapters/git/bundles.ts";
import { Mirror } from "../../adapters/git/mirror.ts";
import { JOB_VERSION } from "../../core/contracts/jobs/job.ts";
import { prepareForRestore } from "../../db/backup/reload.ts";
import { openDatabase } from "../../db/connect.ts";
import {
  dropArtifact,
  keepOnlyArtifacts,
  openBundle,
  readArtifact,
  saveArtifact,
} from "../../db/jobs/artifacts.ts";
import { removeOldLogs } from "../../db/jobs/logs.ts";
import { PIECE_BYTES } from "../../db/jobs/pieces.ts";
import { artifactPieces, logs } from "../../db/jobs/tables.ts";
import { unique } from "../support/boxes.ts";
import { newDatabase } from "../support/database.ts";
import { builtInPorts } from "../support/ports.ts";
import { createRepository, repositoryAt } from "../support/repository.ts";

const { db, dir } = await builtInPorts();

const digest = (data) => `${data.length} ${createHash("sha256").update(data).digest("hex")}`;
const stored = async (job, name, from = db) => digest(await buffer(await openBundle(from, job, name)));
const piecesOf = (job) => db.$count(artifactPieces, eq(artifactPieces.jobId, job));

async function* inChunks(data, size = 100_000) {
  for (let at = 0; at < data.length; at += size) yield data.subarray(at, at + size);
}

async function* cutShort(data, error) {
  yield* inChunks(data);
  throw error;
}

const jobRows = (id) => `insert into beeverforge.projects (name, settings) values ('${id}', '{}');
  insert into beeverforge.jobs (id, project, card, title, body, seq, state, version, ended, holds_slot, pull_waiting, news)
  values ('${id}', '${id}', 1, '', '', 1, '{}', ${JOB_VERSION}, true, false, false, '')`;

async function newJob() {
  const id = unique("job");
  for (const statement of jobRows(id).split(";")) await db.execute(sql.raw(statement));
  return id;
}

describe("a stored bundle", () => {
  test("reads back as it was written, whatever it replaces, and only its own pieces stay", async () => {
    const job = await newJob();
    for (const [size, pieces] of [
      [3 * PIECE_BYTES + 1, 3],
      [2 * PIECE_BYTES, 1],
      [PIECE_BYTES, 0],
      [PIECE_BYTES + 1, 1],
      [1, 0],
    ]) {
      const data = randomBytes(size);
      await saveArtifact(db, job, "checkpoint:1", size % 2 ? inChunks(data) : data);
      expect(await stored(job, "checkpoint:1")).toBe(digest(data));
      expect(await piecesOf(job)).toBe(pieces);
    }
    await saveArtifact(db, job, "checkpoint:1", new Uint8Array());
    expect(await openBundle(db, job, "checkpoint:1")).toBeNull();
  });

  test("is not changed by a write that is cut short, whose pieces go when the job ends", async () => {
    const [job, data, cut] = [await newJob(), randomBytes(2 * PIECE_BYTES), new Error("cut")];
    await saveArtifact(db, job, "work:a", data);
    await saveArtifact(db, job, "work:spare", data);
    for (const name of ["work:a", "work:b"])
      await expect(saveArtifact(db, job, name, cutShort(randomBytes(3 * PIECE_BYTES), cut))).rejects.toBe(
        cut,
      );
    expect(await openBundle(db, job, "work:b")).toBeNull();
    expect(await piecesOf(job)).toBe(6);

    await keepOnlyArtifacts(db, job, ["diff", "work:a", "work:b"]);
    expect(await stored(job, "work:a")).toBe(digest(data));
    expect(await openBundle(db, job, "work:spare")).toBeNull();
    expect(await piecesOf(job)).toBe(1);
  });

  test("fails its reader if it is replaced meanwhile", async () => {
    const job = await newJob();
    await saveArtifact(db, job, "work:a", randomBytes(2 * PIECE_BYTES));
    const reading = await openBundle(db, job, "work:a");
    await saveArtifact(db, job, "work:a", randomBytes(2 * PIECE_BYTES));
    await expect(buffer(reading)).rejects.toMatchObject({ code: "unavailable" });
  });

  test("stays whole if a slower writer has lost its pieces to it", async () => {
    const [job, data] = [await newJob(), randomBytes(2 * PIECE_BYTES)];
    async function* overtaken() {
      yield randomBytes(2 * PIECE_BYTES);
      await saveArtifact(db, job, "work:a", data);
      yield randomBytes(PIECE_BYTES);
    }
    await expect(saveArtifact(db, job, "work:a", overtaken())).rejects.toMatchObject({ code: "unavailable" });
    expect(await stored(job, "work:a")).toBe(digest(data));
  });

  test("that an earlier version wrote in one row is split, and reads the same", async () => {
    const url = await newDatabase();
    const old = postgres(url, { max: 1, onnotice() {} });
    onTestFinished(() => old.end());
    const { entries } = JSON.parse(readFileSync("db/migrations/meta/_journal.json", "utf8"));
    await old.begin((tx) => prepareForRestore(tx, "db/migrations", entries[21].when));
    await old.unsafe(jobRows("old"));
    const bundles = {
      "work:a": randomBytes(3 * PIECE_BYTES + 7),
      "lfs:a": Buffer.alloc(2 * PIECE_BYTES, "Postgres compresses this."),
      "checkpoint:1": randomBytes(PIECE_BYTES + 1),
      "work:b": randomBytes(PIECE_BYTES),
    };
    const diff = randomBytes(2 * PIECE_BYTES);
    for (const [name, data] of Object.entries({ ...bundles, diff }))
      await old`insert into beeverforge.artifacts values ('old', ${name}, ${data})`;

    const upgraded = await openDatabase(url, "db/migrations");
    onTestFinished(upgraded.close);
    for (const [name, data] of Object.entries(bundles))
      expect(await stored("old", name, upgraded.db)).toBe(digest(data));
    expect(digest(await readArtifact(upgraded.db, "old", "diff"))).toBe(digest(diff));
    expect(await upgraded.db.$count(artifactPieces)).toBe(6);
  });
});

test("a long diff or prompt is stored in pieces too, which stay and go with it", async () => {
  const [job, text] = [await newJob(), randomBytes(3 * PIECE_BYTES)];
  await saveArtifact(db, job, "prompt:1", text);
  await saveArtifact(db, job, "diff", text);
  await expect(saveArtifact(db, job, "diff", cutShort(text, new Error("cut")))).rejects.toThrow("cut");
  expect(digest(await readArtifact(db, job, "diff"))).toBe(digest(text));
  await dropArtifact(db, job, "diff");
  expect(await piecesOf(job)).toBe(2);

  await keepOnlyArtifacts(db, job, ["diff"]);
  expect(digest(await readArtifact(db, job, "prompt:1"))).toBe(digest(text));
  await db
    .insert(logs)
    .values({ jobId: job, key: 1, name: "implement", stream: "stdout", text: "a", units: 1 });
  await removeOldLogs(db, 0);
  expect(await readArtifact(db, job, "prompt:1")).toBeNull();
  expect(await piecesOf(job)).toBe(0);
});

describe("importing a bundle", () => {
  const repo = createRepository(join(dir, "shop"), { "noise.bin": randomBytes(20_000) });
  const bundle = execFileSync("git", ["-C", repo.path, "bundle", "create", "-q", "-", "main"]);

  async function newMirror() {
    const mirror = new Mirror(join(dir, unique("mirror")));
    await mirror.open();
    return mirror;
  }

  test.each([
    ["whole, as an add-on's box may give it", () => new Uint8Array(bundle)],
    ["a byte at a time", () => inChunks(bundle, 1)],
    ["with its header as one chunk", () => inChunks(bundle, bundle.indexOf("\n\n") + 2)],
  ])("takes it %s", async (_, given) => {
    const mirror = await newMirror();
    expect(await importBundle(mirror, given())).toBe(repo.tip());
    expect(repositoryAt(mirror.dir).git("cat-file", "-s", `${repo.tip()}:noise.bin`)).toBe("20000");
  });

  test("refuses one that lacks its end or its header", async () => {
    const mirror = await newMirror();
    await expect(importBundle(mirror, bundle.subarray(0, -1))).rejects.toThrow("git failed");
    await expect(importBundle(mirror, Buffer.from("no bundle"))).rejects.toThrow("names no commit");
    expect((await mirror.resolve([repo.tip()])).size).toBe(0);
  });

  test("stops reading one that git refuses", async () => {
    const endless = new Readable({ read: () => endless.push(Buffer.alloc(65_536, "no pack\n\n")) });
    const closed = new Promise((resolve) => endless.on("close", resolve));
    await expect(importBundle(await newMirror(), endless)).rejects.toThrow("git failed");
    await closed;
  });

  test("takes a sandbox that dies while it sends for an outage, and not for bad work", async () => {
    let reply = null;
    const server = createServer((_, response) => {
      reply = response;
      response.write(bundle.subarray(0, 10_000));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const box = sandboxBox("process", { url: `http://127.0.0.1:${server.address().port}`, token: "t" });
    const work = await box.collect("box");
    reply.destroy();
    await expect(importBundle(await newMirror(), work)).rejects.toMatchObject({ code: "unavailable" });
  });
});
