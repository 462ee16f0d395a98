import { join } from "node:path";
import { afterAll } from "vitest";
import { removeHoldings } from "../sandbox/docker.ts";
import { component, describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { artifactCases } from "./artifact-cases.ts";

describeWith(["docker"], "a gate's artifacts in container boxes", () => {
  const { DOCKER_HOST, DOCKER_CONFIG } = process.env;
  const factory = sharedFactory({
    env: { DOCKER_HOST, DOCKER_CONFIG, BEEVERFORGE_BOX_IMAGE: component("docker") },
  });
  afterAll(async () => {
    await factory.halt();
    removeHoldings(join(factory.home, "sandbox"));
  });

  artifactCases(factory, { box: "container", network: "none", command: "echo hello >hello.txt" });
});
