import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";

const factory = sharedFactory();

test("with compose's setting, a process box is refused when it is set, and for a project that has it", async () => {
  const ran = join(factory.dir, "ran");
  const shop = await factory.project({ manifest: { setup: [`touch ${ran}`] } });
  await factory.halt();
  factory.env.BEEVERFORGE_PROCESS_BOXES = "off";
  await factory.start();
  const remedy = (name) => `beeverforge project set ${name} --box container`;

  const added = await factory.cli(["project", "add", "other", shop.repo.path, "--box", "process"]);
  expect([added.code, added.stderr]).toEqual([1, expect.stringContaining("--box container")]);
  expect((await factory.act("project.list")).map(({ name }) => name)).toEqual([shop.name]);

  const card = await shop.card();
  expect((await card.waitsOn("box")).wait.message).toContain(remedy(shop.name));
  expect([existsSync(ran), shop.agent.launches()]).toEqual([false, []]);
  const { checks } = await factory.act("project.set", { name: shop.name, cpus: 1 });
  expect(checks).toContainEqual(expect.objectContaining({ name: "process boxes", status: "failed" }));

  await factory.act("project.set", { name: shop.name, box: "container" });
  await expect(factory.act("project.set", { name: shop.name, box: "process" })).rejects.toThrow(
    "switched off",
  );
});
