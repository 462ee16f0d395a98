import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startFactory } from "../support/factory.ts";
import { sandboxProcess } from "../support/sandbox.ts";

/** It blocks, so the program does not see a connection being closed meanwhile. */
async function beBusy() {
  await sleep(50);
  spawnSync("sleep", ["7"]);
}

test("a program that is busy between two calls is answered on the connection that it kept", async () => {
  const factory = await startFactory();
  onTestFinished(() => factory.stop());
  expect(await factory.act("project.list", {})).toEqual([]);
  await beBusy();
  expect(await factory.act("project.list", {})).toEqual([]);
});

test("so is a worker that is busy between two calls to its sandbox", async () => {
  const sandbox = await sandboxProcess("process");
  onTestFinished(() => sandbox.dispose());
  expect(await sandbox.box.list()).toEqual([]);
  await beBusy();
  expect(await sandbox.box.list()).toEqual([]);
});
