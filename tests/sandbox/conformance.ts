import { afterAll, beforeAll, describe } from "vitest";
import { boxSpec, sandboxProcess, shellCommand, sourceRepository } from "../support/sandbox.ts";
import { commandBehaviours } from "./commands.ts";
import { restartBehaviours } from "./restarts.ts";
import { setupBehaviours } from "./setup.ts";
import { workBehaviours } from "./work.ts";

/** What every kind of box does. Returns the suite's sandbox and source, for tests of one kind. */
export function boxConformance(kind) {
  const suite = {
    /** A box that tests share where they leave the workspace alone, since containers take a while. */
    shared: null,
    run: (spec, script, changes) => suite.sandbox.run(spec, shellCommand(script, changes), suite.source),
  };
  beforeAll(async () => {
    suite.sandbox = await sandboxProcess(kind, { env: { SANDBOX_SECRET: "of the sandbox" } });
    suite.box = suite.sandbox.box;
    suite.source = sourceRepository(suite.sandbox.folder, {
      ".gitignore": "ignored/\n",
      "a.txt": "one\n",
      "b.txt": "two\n",
      "folder/c.txt": "three\n",
    });
    suite.shared = boxSpec(suite.source);
  });
  afterAll(() => suite.sandbox.dispose());

  describe("commands", () => commandBehaviours(suite));
  describe("setup", () => setupBehaviours(suite));
  describe("work", () => workBehaviours(suite));
  describe("restarts", () => restartBehaviours(suite));
  return suite;
}
