import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { browserBehaviours, photographing } from "../pictures/browsers.ts";
import { docker, holdings } from "../sandbox/docker.ts";
import { serverBehaviours, serverSuite } from "../sandbox/servers.ts";
import { unique, writeFiles } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";

/** An installed package and all that it needs, by the lock file. */
function withDependencies(name) {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const found = new Set([`node_modules/${name}`]);
  for (const folder of found) {
    const { dependencies, optionalDependencies } = packages[folder];
    for (const needed of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const at = [`${folder}/node_modules/${needed}`, `node_modules/${needed}`].find(existsSync);
      if (at) found.add(at);
    }
  }
  return [...found].filter((folder) => !folder.includes("/node_modules/"));
}

/** The test image with more files, for one test. `folder` and `paths` are as for tar. */
function imageWith(folder, paths) {
  const [container, image] = [docker("create", process.env.BASE_IMAGE), unique("local/pictures")];
  execFileSync("sh", ["-c", 'tar -c -C "$@" | docker cp - "$0:/"', container, folder, ...paths]);
  docker("commit", container, image);
  docker("rm", container);
  onTestFinished(() => void docker("rmi", "--force", image));
  return image;
}

describeWith(["docker"], "web servers in container boxes", () => {
  const suite = serverSuite("container");
  serverBehaviours(suite, ["open", "restricted", "none"]);
  browserBehaviours(suite, () => ({
    command: "node /node_modules/vite/bin/vite.js",
    image: imageWith(".", withDependencies("vite")),
  }));

  test("the browser has the box's network and limits, nothing else of it, and goes with it", async () => {
    const asked = [];
    const outside = createServer((request, response) => response.end(String(asked.push(request.url))));
    await once(outside.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => outside.close());
    const files = {
      "index.html": `<img src="http://fonts.example.invalid/a.png"><img src="http://127.0.0.1:${outside.address().port}/">`,
    };
    const options = { network: { mode: "restricted", hosts: [] }, env: { SHOP_MODE: "of-the-box" } };
    const site = await photographing(suite, files, options);
    const { errors } = await site.picture("/");
    expect([errors.length, asked]).toEqual([2, []]);
    expect((await suite.sandbox.box.traffic(site.spec.id)).blocked).toEqual([
      expect.stringContaining("fonts.example.invalid"),
    ]);

    const held = holdings(suite.sandbox.stateDir);
    const box = held.containerOf(site.spec);
    const inspected = docker("inspect", `${box}.browser`);
    expect(inspected).not.toContain("of-the-box");
    const [{ HostConfig, Mounts }] = JSON.parse(inspected);
    expect(HostConfig).toMatchObject({
      CapDrop: ["ALL"],
      ReadonlyRootfs: true,
      Memory: 2 ** 31,
      PidsLimit: 1024,
    });
    expect(Mounts.map(({ RW }) => RW)).toEqual([false]);

    await suite.sandbox.stop("SIGKILL");
    await suite.sandbox.start();
    expect((await site.picture("/")).end).toBe("taken");
    await site.remove();
    expect(held.containers().filter((name) => name.startsWith(box))).toEqual([]);
  });

  test("beside an image with musl, the browser runs in the default image", async () => {
    const folder = `${suite.sandbox.folder}/musl`;
    writeFiles(folder, { "usr/lib/ld-musl-x86_64.so.1": "" });
    const site = await photographing(
      suite,
      { "index.html": "Tea" },
      { image: imageWith(folder, ["usr/lib/ld-musl-x86_64.so.1"]) },
    );
    expect((await site.picture("/")).end).toBe("taken");
    const imageOf = (name) =>
      docker("inspect", "--format", name.includes("/") ? "{{.Id}}" : "{{.Image}}", name);
    expect(imageOf(`${holdings(suite.sandbox.stateDir).containerOf(site.spec)}.browser`)).toBe(
      imageOf(process.env.BASE_IMAGE),
    );
    await site.remove();
  });
});
