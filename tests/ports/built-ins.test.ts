import { writeFileSync } from "node:fs";
import { join } from "node:path";
import postgres from "postgres";
import { describe, expect, test } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { openDatabase } from "../../db/connect.ts";
import { openJournal } from "../../db/jobs/journal.ts";
import { readNotices } from "../../db/notices/notices.ts";
import { openVault } from "../../db/projects/credentials.ts";
import { insertProject } from "../../db/projects/projects.ts";
import { reportDeployment } from "../../db/releases/deployments.ts";
import { newDatabase } from "../support/database.ts";
import { builtInPorts } from "../support/ports.ts";
import { createRepository } from "../support/repository.ts";
import {
  channelConformance,
  ciConformance,
  forgeConformance,
  notifierConformance,
  trackerConformance,
} from "./conformance.ts";
import {
  metricsSinkConformance,
  sessionStoreConformance,
  tokenPoolConformance,
} from "./spending-conformance.ts";

const { dir, db, registry, portsOf } = await builtInPorts();

let count = 0;
async function setUp() {
  const name = `project${++count}`;
  const repo = createRepository(join(dir, name), { "README.md": "" });
  const project = { ...defaultProjectSettings, name, repo: repo.path };
  await insertProject(db, project);
  const run = (environment, commit, status) =>
    reportDeployment(db, { project: name, environment, commit, status });
  return { ...portsOf(project), repo, run, send() {}, receive() {} };
}

const withJob = (port, list) => async () => {
  const { project } = await setUp();
  const creation = {
    type: "created",
    at: 0,
    id: project.name,
    project: project.name,
    card: 1,
    canSplit: true,
  };
  await openJournal(db, creation, { title: "", body: "" });
  const shown = async () =>
    (await readNotices(db))[list].filter((it) => it.project === project.name).map(({ message }) => message);
  return { [port]: registry.pick(port, "panel")({ db }), project, jobId: creation.id, shown };
};

describe("the local tracker", () => trackerConformance(setUp));
describe("the local forge", () => forgeConformance(setUp));
describe("the local CI", () => ciConformance(setUp));
describe("the panel as channel", () => channelConformance(withJob("channel", "waits")));
describe("the panel as notifier", () => notifierConformance(withJob("notifier", "endings")));

describe("the token pool on Postgres", () =>
  tokenPoolConformance(async () => {
    const vault = openVault(db, "secret");
    for (const { name } of await vault.list()) await vault.remove(name);
    const reopen = () => registry.pick("token_pool", "postgres")({ db, vault: openVault(db, "secret") });
    const set = (...names) => Promise.all(names.map((name) => vault.set(name, `value of ${name}`)));
    return { pool: reopen(), reopen, set };
  }));
describe("the session store on Postgres", () =>
  sessionStoreConformance(async () => ({
    store: registry.pick("session_store", "postgres")({ db }),
    jobs: [(await withJob("channel")()).jobId, (await withJob("channel")()).jobId],
  })));
describe("the metrics sink on Postgres", () =>
  metricsSinkConformance(async () => ({ sink: registry.pick("metrics_sink", "postgres")({ db }) })));

test("a lock that a killed fetch left in the mirror does not stop the next one", async () => {
  const { mirror, forge, repo } = await setUp();
  await mirror.fetch(await forge.remote());
  writeFileSync(join(mirror.dir, "refs/remotes/origin/main.lock"), "");
  const tip = repo.commit({});
  await mirror.fetch(await forge.remote());
  expect((await mirror.branches()).get("main")).toBe(tip);
});

test("a kind cannot be registered twice", () => {
  expect(() => builtIns().register("tracker", "local", () => null)).toThrow(
    "Two providers of tracker are called local",
  );
});

test("a database can be shared with a program that has tables of the same names", async () => {
  const url = await newDatabase();
  const other = postgres(url, { max: 1 });
  await other`create table projects as select 'theirs' as name`;
  const shared = await openDatabase(url, "db/migrations");
  await insertProject(shared.db, { ...defaultProjectSettings, name: "ours", repo: "/repo" });
  expect(await other`select * from projects`).toEqual([{ name: "theirs" }]);
  await Promise.all([other.end(), shared.close()]);
});
