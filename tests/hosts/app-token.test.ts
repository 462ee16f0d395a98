import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { startGithub } from "../support/github/index.ts";
import { builtInPorts } from "../support/ports.ts";

const { vault, portsOf } = await builtInPorts();
const host = await startGithub();
const app = await host.app();
await vault.set("GITHUB_APP_PRIVATE_KEY", app.privateKey);
afterAll(async () => {
  await host.stop();
  expect(host.violations).toEqual([]);
});

/** A project whose App has a token in use, which GitHub has just stopped taking. */
async function expired() {
  const name = randomUUID();
  const { slug, clone } = await host.repository(name, { "README.md": "" });
  const where = { repo: slug, tracker: "github", forge: "github", forgeUrl: host.url };
  const { mirror, forge } = portsOf({ ...defaultProjectSettings, name, ...where, githubApp: String(app.id) });
  const remote = await forge.remote();
  await mirror.fetch(remote);
  app.expireTokens();
  return { mirror, forge, remote, clone };
}

test("a fetch takes a new token", async () => {
  const { mirror, remote, clone } = await expired();
  const commit = clone.commit({ "new.txt": "new" });
  clone.git("push", "--quiet", "origin", "main");
  await mirror.fetch(remote);
  expect((await mirror.branches()).get("main")).toBe(commit);
});

test("a push takes a new token", async () => {
  const { mirror, remote, clone } = await expired();
  expect(await mirror.push(remote, clone.tip(), "refs/tags/v1.0.0", null)).toBe(true);
  expect(clone.git("ls-remote", "origin", "v1.0.0")).toContain(clone.tip());
});

test("a trial push takes a new token", async () => {
  const { mirror, remote } = await expired();
  await expect(mirror.tryPush(remote)).resolves.toBeUndefined();
});

test("a look at the default branch takes a new token", async () => {
  const { mirror, remote } = await expired();
  expect(await mirror.remoteHead(remote)).toBe("main");
});

test("requests that are refused at the same moment all go on", async () => {
  const { forge } = await expired();
  const branches = await Promise.all(Array.from({ length: 8 }, () => forge.defaultBranch()));
  expect(branches).toEqual(Array(8).fill("main"));
});

test("a new token that is refused too ends with the remedy", async () => {
  const { mirror, remote } = await expired();
  const access = { ...remote.access, renewed: async () => remote.access.header };
  await expect(mirror.fetch({ ...remote, access })).rejects.toMatchObject({
    code: "forbidden",
    remedy: expect.stringContaining("GITHUB_APP_PRIVATE_KEY"),
  });
});
