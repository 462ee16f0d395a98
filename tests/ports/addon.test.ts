import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { insertProject } from "../../db/projects/projects.ts";
import { reportDeployment } from "../../db/releases/deployments.ts";
import acme from "../addons/acme/index.mjs";
import { builtInPorts } from "../support/ports.ts";
import { createRepository } from "../support/repository.ts";
import { ciConformance, forgeConformance, issueBoardConformance, trackerConformance } from "./conformance.ts";

const { dir, db, registry, portsOf } = await builtInPorts();
acme.register(registry, { settings: { ACME_DIR: dir } });

async function setUp(settings = {}) {
  const name = randomUUID();
  const repo = createRepository(join(dir, `${name}-clone`), { "README.md": "" });
  const bare = join(dir, `${name}.git`);
  repo.git("clone", "--quiet", "--bare", ".", bare);
  const project = {
    ...defaultProjectSettings,
    name,
    repo: bare,
    tracker: "acme",
    forge: "acme",
    ...settings,
  };
  await insertProject(db, project);
  return {
    ...portsOf(project),
    repo,
    send: (branch) => repo.git("push", "--quiet", bare, branch),
    receive: () => repo.git("pull", "--quiet", "--ff-only", bare, "main"),
    run: (environment, commit, status) =>
      reportDeployment(db, { project: name, environment, commit, status }),
  };
}

describe("an add-on's issues", () => issueBoardConformance(async () => (await setUp()).tracker));
describe("an add-on's issues as cards", () => trackerConformance(() => setUp()));
describe("an add-on's forge", () => forgeConformance(() => setUp()));
describe("an add-on's CI", () => ciConformance(() => setUp()));

test("a tracker that brings a board of its own is refused, with the way to mend it", async () => {
  registry.register("tracker", "numbered", () => ({ board: {} }));
  await expect(setUp({ tracker: "numbered" })).rejects.toMatchObject({
    remedy: expect.stringContaining("register the board itself"),
  });
});
