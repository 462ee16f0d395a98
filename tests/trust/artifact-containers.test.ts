import { afterAll } from "vitest";
import { describeWith } from "../support/components.ts";
import { clearDocker, dockerEnv } from "../support/containers.ts";
import { sharedFactory } from "../support/factory.ts";
import { artifactCases } from "./artifact-cases.ts";

describeWith(["docker"], "a gate's artifacts in container boxes", () => {
  const factory = sharedFactory({ env: dockerEnv() });
  afterAll(() => clearDocker(factory));

  artifactCases(factory, { box: "container", network: "none", command: "echo hello >hello.txt" });
});
