import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { says } from "../support/agent.ts";
import { component, describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { createRepository, MANIFEST } from "../support/repository.ts";

const workflow = (image) => `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    services:
      cache:
        image: ${image}
        ports: ["6379:6379"]
        command: node -e "http.createServer((_, reply) => reply.end()).listen(6379)"
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm test
      - run: npm run lint
        env:
          TOKEN: \${{ secrets.LINT_TOKEN }}
`;

describeWith(["docker"], "the image and services that a repository suggests", () => {
  test("are tried unsaved, reach a redraft's boxes, and are set in one step", async () => {
    const image = component("docker");
    const factory = await startFactory({ env: { DOCKER_HOST: process.env.DOCKER_HOST } });
    onTestFinished(factory.stop);
    const repo = createRepository(join(factory.dir, "shop"), {
      ".devcontainer/devcontainer.json": JSON.stringify({ image, postCreateCommand: "echo hello" }),
      ".github/workflows/ci.yml": workflow(image),
      ".github/workflows/broken.yml": "on: pull_request\njobs: [\n",
      // Without a lock file, npm ci fails.
      "package.json": JSON.stringify({ scripts: { test: "node ask.mjs" } }),
      "ask.mjs": 'await fetch("http://localhost:6379");\n',
    });
    const mended = "validate:\n  test: npm test\n";
    const command = `cat >/dev/null; node ask.mjs && ${says({ summary: "No packages.", manifest: mended })}`;
    const init = (...args) => factory.cli(["project", "init", ...args]);
    const settings = async () => (await factory.act("project.list"))[0];

    const inFolder = (await init("./shop")).stderr;
    expect(inFolder).toMatch(/project add NAME \S+ --image \S+ --service 'cache:image=.*port=6379,arg=node/);
    expect((await init("./shop", "--box", "process")).stderr).toMatch(/needs the tools of.*start this one/s);

    await factory.act("project.add", { name: "shop", repo: repo.path, command, network: "none" });
    const red = await init("shop", "--prove", "--accept-offer", "--commit");
    for (const shown of [
      /Warning:.*broken\.yml/,
      /Left out:.*secret/s,
      /postCreateCommand/,
      /Offered.*devcontainer.*cache/s,
    ])
      expect(red.stderr).toMatch(shown);
    expect(red.stderr).toMatch(/failed +shop: setup.*Nothing was set or sent.*project redraft shop/s);
    expect([red.code, repo.show(MANIFEST), await settings()]).toMatchObject([1, null, { image: null }]);

    const proposed = await factory.cli(["project", "redraft", "shop"]);
    expect(proposed).toMatchObject({ code: 0, stdout: expect.stringContaining(mended) });
    writeFileSync(join(factory.dir, "proposal.yaml"), proposed.stdout);
    expect(
      (await init("shop", "--file", "proposal.yaml", "--prove", "--accept-offer", "--commit")).code,
    ).toBe(0);
    expect([repo.show(MANIFEST), await settings()]).toMatchObject([
      proposed.stdout.trim(),
      { image, services: { cache: { image, port: 6379 } } },
    ]);
    const audited = await factory.sql`select input from audit where action = 'project.set'`;
    expect(audited).toMatchObject([{ input: { image, services: { cache: { image } } } }]);
    expect((await factory.act("project.init", { name: "shop" })).offer).toMatchObject({
      sets: [],
      notes: [],
    });
  });
});
