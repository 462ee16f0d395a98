import { execFileSync } from "node:child_process";
import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ByteReader } from "../../adapters/byte-reader.ts";
import { Choice } from "../../core/policy/artifacts/choice.ts";
import { readFiles, readListing } from "../../functions/artifacts/fetch.ts";
import { listScript, markStart, readScript } from "../../functions/artifacts/scripts.ts";
import { scratchFolder, writeFiles } from "../support/boxes.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { artifactCases, contentOf, fetchFile, pathsOf, runsOf, shot, writesShot } from "./artifact-cases.ts";

describe("a gate's artifacts", () => {
  const factory = sharedFactory();
  async function cardWith(command, more) {
    const shop = await factory.project({
      manifest: { validate: { test: { command, artifacts: "out" } } },
      ...more,
    });
    return shop.card();
  }

  describe.concurrent("in process boxes", () => {
    artifactCases(factory);

    test("thousands of files and too many bytes are cut to the limits, pictures first", async () => {
      const shop = await factory.project({
        manifest: {
          validate: {
            test: {
              command: `mkdir many; for n in $(seq 3000); do : >many/$n; done; ${writesShot("many/z.png")}`,
              artifacts: "many",
            },
            large: {
              command: "mkdir large; for n in 1 2 3; do truncate -s 20M large/$n; done",
              artifacts: "large",
            },
          },
        },
      });
      const card = await shop.card();
      await card.waitsOn("merge");
      const [many, large] = await runsOf(card);
      expect([many.files.length, pathsOf(many).at(-1)]).toEqual([200, "many/z.png"]);
      expect(many.leftOut).toMatchObject([{ why: "Past the limit of 200 files for one run", count: 2801 }]);
      expect([pathsOf(large), large.leftOut[0].paths]).toEqual([["large/1", "large/2"], ["large/3"]]);
      expect((await contentOf(factory, large.files[1])).equals(Buffer.alloc(20 * 1024 ** 2))).toBe(true);
    });

    test("a job that has too many files loses those of its earliest run", async () => {
      const gate = { command: "mkdir -p out; for n in $(seq 200); do echo >out/$n; done", artifacts: "out" };
      const validate = Object.fromEntries(["a", "b", "c", "d", "e", "test"].map((name) => [name, gate]));
      const card = await (await factory.project({ manifest: { validate } })).card();
      await card.waitsOn("merge");
      const kept = (await runsOf(card)).map(({ files }) => files.filter(({ url }) => url).length);
      expect(kept).toEqual([0, 200, 200, 200, 200, 200]);
    });

    test("only a signed-in person gets a file, and only a raster picture has a type", async () => {
      const card = await cardWith(
        `mkdir out; ${writesShot("out/a.html")}; echo '<svg xmlns="http://www.w3.org/2000/svg"/>' >'out/b";ä.png'`,
      );
      await card.waitsOn("merge");
      const [{ files }] = await runsOf(card);
      const [picture, svg] = await Promise.all(files.map(({ url }) => fetchFile(factory, url)));
      const guarded = {
        "x-content-type-options": "nosniff",
        "content-security-policy": expect.stringMatching(/^sandbox;/),
      };
      expect(Object.fromEntries(picture.headers)).toMatchObject({ ...guarded, "content-type": "image/png" });
      expect(Object.fromEntries(svg.headers)).toMatchObject({
        ...guarded,
        "content-type": "application/octet-stream",
        "content-disposition": `attachment; filename="b___.png"; filename*=UTF-8''b__%C3%A4.png`,
      });
      expect((await fetch(factory.url + files[0].url)).status).toBe(401);
      for (const id of ["0", "x", "9".repeat(30)])
        expect((await fetchFile(factory, `/api/v1/files/${id}`)).status).toBe(404);
    });

    test.for([
      [{}, 200],
      [{ gateCredentials: ["PICTURED"] }, 403],
    ])("with %j, a viewer gets %i for a picture, and an operator gets it", async ([settings, status]) => {
      await factory.act("credential.set", { name: "PICTURED", value: "what-a-picture-may-show" });
      const card = await cardWith(`mkdir out; ${writesShot("out/shot.png")}`, { settings });
      await card.waitsOn("merge");
      const [{ files }] = await runsOf(card);
      const { project } = await card.show();
      async function seenBy(role) {
        const login = `${project}-${role}`;
        await factory.act("person.set", { login, role });
        const { token } = await factory.act("token.create", { login });
        const [run] = (await factory.act("card.artifacts", { project, card: card.id }, token)).runs;
        return [(await fetchFile(factory, files[0].url, token)).status, run.withheld, run.files[0].url];
      }
      const open = [200, false, files[0].url];
      expect(await seenBy("operator")).toEqual(open);
      expect(await seenBy("viewer")).toEqual(status === 200 ? open : [status, true, null]);
    });

    test("the CLI saves them in new folders, and follows no link that is in its way", async () => {
      const card = await cardWith(
        `mkdir -p out/deep; ${writesShot("out/deep/shot.png")}; echo 1 >'out/a?'; echo 2 >'out/a*'; echo 3 >'out/..\\..\\up'`,
      );
      const { gates } = await card.waitsOn("merge");
      const [folder, elsewhere] = ["saved", "elsewhere"].map((name) => join(factory.dir, name));
      for (const it of [folder, elsewhere]) mkdirSync(it);
      symlinkSync(elsewhere, join(folder, `${gates[0].key}-test`));
      const args = ["card", "artifacts", (await card.show()).project, String(card.id)];
      const { stdout } = await factory.cli([...args, "--output", folder]);
      expect(stdout).toMatch(
        /── gate: test \(step \d+, passed on \w+\).*out\/deep\/shot.png +\d+ bytes.*Saved 4 files/s,
      );
      const saved = join(folder, `${gates[0].key}-test-2/out`);
      expect(readdirSync(saved).sort()).toEqual(["a_", "a_-2", "deep", "up"]);
      expect([readFileSync(join(saved, "deep/shot.png")), readdirSync(elsewhere)]).toEqual([shot, []]);
      expect(JSON.parse((await factory.cli([...args, "--step", "1", "--json"])).stdout)).toEqual({
        runs: [],
      });
    });
  });

  test("those of a red run outlast its repair and the job, until their time is up", async () => {
    const card = await cardWith("mkdir out; ls >out/seen; test ! -e broken", {
      agent: { implement: "touch broken hello.txt", repair: "rm broken" },
    });
    const { id } = await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    const runs = await runsOf(card);
    const seen = runs.map(async ({ step, passed, files }) => [
      step,
      passed,
      (await contentOf(factory, files[0])).includes("broken"),
    ]);
    expect(await Promise.all(seen)).toEqual([
      ["gate: test", false, true],
      ["gate again: test", false, true],
      ["gate: test", true, false],
    ]);

    await factory.sql`update jobs set updated_at = now() - interval '31 days' where id = ${id}`;
    await factory.sql`update kept_files set created_at = now() - interval '31 days' where job_id = ${id}`;
    await factory.sql`update work set due_at = now() where kind = 'old_files'`;
    await factory.kill("worker");
    await eventually(async () => (await runsOf(card)).every(({ files }) => files[0].url === null));
    expect((await fetchFile(factory, runs[0].files[0].url)).status).toBe(404);
    const { stdout } = await factory.cli(["card", "artifacts", (await card.show()).project, String(card.id)]);
    expect(stdout).toMatch(/out\/seen +\d+ bytes +no longer kept/);
  });

  /** Has Postgres run a statement before it stores the second of a gate's files. */
  async function beforeSecondFile(statement) {
    await factory.sql.unsafe(`create function meddle() returns trigger language plpgsql as $$ begin ${statement}; return new; end $$;
      create trigger meddle before insert on kept_files for each row when (new.path = 'out/2') execute function meddle()`);
    onTestFinished(() => factory.sql`drop function meddle cascade`);
  }
  const threeFiles = "mkdir out; for n in 1 2 3; do echo $n >out/$n; done";

  test.each(["worker", "sandbox"])(
    "are kept once, although the %s is killed in their midst",
    async (service) => {
      await factory.sql`create table if not exists released (service text)`;
      await beforeSecondFile(
        `while not exists (select from beeverforge.released where service = '${service}') loop perform pg_sleep(0.05); end loop`,
      );
      const card = await cardWith(threeFiles);
      const stored = async () =>
        factory.sql`select path from kept_files where job_id = ${(await card.show()).job?.id ?? ""} order by 1`;
      await eventually(async () => (await stored()).length === 1);
      await factory.kill(service);
      await factory.sql`insert into released values (${service})`;
      await card.waitsOn("merge");
      const runs = await runsOf(card);
      expect(runs).toMatchObject([{ problem: null, leftOut: [] }]);
      expect((await Promise.all(runs[0].files.map((file) => contentOf(factory, file)))).join("")).toBe(
        "1\n2\n3\n",
      );
      expect((await stored()).length).toBe(3);
    },
  );

  test.each([
    ["refuses one", "check_violation", "could not all be kept"],
    ["fails at each try", "admin_shutdown", "broke it off 5 times"],
  ])("leave the gate green if the database %s", async (_, code, words) => {
    await beforeSecondFile(`raise ${code}`);
    const card = await cardWith(threeFiles);
    expect((await card.waitsOn("merge")).gates).toMatchObject([{ passed: true }]);
    expect(await runsOf(card)).toMatchObject([{ problem: expect.stringContaining(words) }]);
  });
});

test("a file or folder that is swapped after the listing is not read", async () => {
  const root = scratchFolder();
  onTestFinished(() => rmSync(root, { recursive: true }));
  const at = (path) => join(root, "workspace", path);
  mkdirSync(at(".git"), { recursive: true });
  const run = (input) => {
    const output = execFileSync("sh", ["-s"], { cwd: at(""), input });
    return new ByteReader(
      (async function* () {
        yield output;
      })(),
    );
  };
  run(markStart("1"));
  writeFiles(at("out"), { "folder/a": "a", link: "b", fifo: "c", rewritten: "d", untouched: "e" });
  const choice = new Choice(["out"], []);
  await readListing(run(listScript("1", ["out"], 10_000)), choice, 10_000);

  // What has moved out is the very file that was listed, so only its place gives it away.
  for (const name of ["folder", "link"]) {
    renameSync(at(`out/${name}`), join(root, name));
    symlinkSync(join(root, name), at(`out/${name}`));
  }
  run("rm out/fifo; mkfifo out/fifo");
  writeFileSync(at("out/rewritten"), "longer");
  const files = choice.chosen(100, true);
  const read = {};
  for await (const [{ path }, data] of readFiles(run(readScript(files)), files))
    read[path] = data && String(data);
  expect(read).toEqual({
    "out/folder/a": null,
    "out/link": null,
    "out/fifo": null,
    "out/rewritten": null,
    "out/untouched": "e",
  });
});
