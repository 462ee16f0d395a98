import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { Mirrors } from "../../adapters/git/mirrors.ts";
import { projectPorts } from "../../adapters/project-ports.ts";
import { defaultProjectSettings } from "../../core/contracts/project.ts";
import { openDatabase } from "../../db/connect.ts";
import { openVault } from "../../db/credentials.ts";
import { reportDeployment } from "../../db/deployments.ts";
import { insertProject } from "../../db/projects.ts";
import { ciConformance, forgeConformance, trackerConformance } from "../ports/conformance.ts";
import { describeWith } from "../support/components.ts";
import { newDatabase } from "../support/database.ts";
import { starters, tokenNames } from "../support/hosts.ts";

const mirrorsDir = mkdtempSync(join(tmpdir(), "beeverforge-ports-"));
const { db, close } = await openDatabase(await newDatabase(), "db/migrations");
const vault = openVault(db, "for tests");
const portsOf = projectPorts({
  db,
  vault,
  registry: builtIns(),
  mirrors: new Mirrors(mirrorsDir),
  sandbox: { url: "", token: "" },
});
afterAll(async () => {
  await close();
  rmSync(mirrorsDir, { recursive: true });
});

const suites = (kind) => () => {
  let host = null;
  beforeAll(async () => {
    host = await starters[kind]();
    await vault.set(tokenNames[kind], host.tokens.factory);
  });
  afterAll(async () => {
    await host.stop();
    expect(host.violations).toEqual([]);
  });

  async function setUp() {
    const name = randomUUID();
    const { slug, clone: repo } = await host.repository(name, { "README.md": "" });
    const project = {
      ...defaultProjectSettings,
      name,
      repo: slug,
      tracker: kind,
      forge: kind,
      forgeUrl: host.url,
    };
    await insertProject(db, project);
    return {
      ...portsOf(project),
      repo,
      send: (branch) => repo.git("push", "--quiet", "origin", branch),
      receive: () => repo.git("pull", "--quiet", "--ff-only"),
      run: (environment, commit, status) =>
        reportDeployment(db, { project: name, environment, commit, status }),
    };
  }
  describe("tracker", () => trackerConformance(setUp));
  describe("forge", () => forgeConformance(setUp));
  describe("CI", () => ciConformance(setUp));
};

describe("github", suites("github"));
describeWith(["gitea"], "gitea", suites("gitea"));
