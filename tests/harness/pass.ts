import { onTestFinished } from "vitest";
import { claudeFolder, startModel } from "../support/model.ts";
import * as passes from "../support/passes.ts";

export { dummyKey, readAll, request, scratch } from "../support/passes.ts";

export async function scriptedModel(script) {
  const model = await startModel(script);
  onTestFinished(() => model.stop());
  return model;
}

/** With the pinned Claude Code on its PATH. */
export const runPass = (harness, request, options) =>
  passes.runPass(harness, request, { programs: claudeFolder(), ...options });
