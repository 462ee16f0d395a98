import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startFactory } from "../support/factory.ts";

test("a program that is busy between two calls is answered on the connection that it kept", async () => {
  const factory = await startFactory();
  onTestFinished(() => factory.stop());
  expect(await factory.act("project.list", {})).toEqual([]);
  await sleep(50);
  // It blocks, so the program does not see a connection being closed meanwhile.
  spawnSync("sleep", ["7"]);
  expect(await factory.act("project.list", {})).toEqual([]);
});
