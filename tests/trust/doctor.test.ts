import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { component, describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";

async function containerProject(env, command) {
  const factory = await startFactory({ env });
  onTestFinished(factory.stop);
  const { name, repo } = await factory.project({ settings: { box: "container", network: "none", command } });
  const check = async (wanted) =>
    (await factory.cli(["doctor", name, "--json"]))
      .json()
      .checks.find((it) => it.name === `${name}: ${wanted}`);
  return { factory, name, repo, check };
}

test("without Docker, doctor reads a devcontainer.json, and its remedy works on the project as it is", async () => {
  const empty = mkdtempSync(join(tmpdir(), "no-docker-"));
  onTestFinished(() => rmSync(empty, { recursive: true }));
  const { factory, name, repo, check } = await containerProject(
    { DOCKER_HOST: `unix://${empty}/socket` },
    "true",
  );
  repo.commit({ ".devcontainer.json": '{"build": {"dockerfile": "Box"}, "postCreateCommand": "make"}' });
  await factory.act("project.set", { name, dockerfile: ".devcontainer.json" });
  expect(await check("box image")).toMatchObject({
    status: "failed",
    message: "The base branch has no Box.",
  });
  repo.commit({ Box: "FROM scratch" });
  expect((await check("box image")).message).toContain("Not applied: postCreateCommand");

  await factory.act("project.set", { name, network: "open", dockerfile: null });
  const [, command] = /beeverforge (.*)/.exec((await check("Docker")).remedy);
  expect((await factory.cli(command.split(" "))).code).toBe(0);
  expect((await factory.cli(["doctor", name])).code).toBe(0);
});

describeWith(["docker"], "doctor, for a container", () => {
  test("looks for the agent's program in the image, and not on the factory's machine", async () => {
    const env = { DOCKER_HOST: process.env.DOCKER_HOST, BEEVERFORGE_BOX_IMAGE: component("docker") };
    const { factory, name, check } = await containerProject(env, `sh ${import.meta.filename}`);
    expect(await check("agent")).toMatchObject({
      status: "failed",
      message: expect.stringContaining(import.meta.filename),
    });
    await factory.act("project.set", { name, command: "sh README.md" });
    expect(await check("agent")).toMatchObject({ status: "ok" });
  });
});
