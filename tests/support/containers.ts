import { join } from "node:path";
import { removeHoldings } from "../sandbox/docker.ts";
import { component } from "./components.ts";

/** What a factory needs to make container boxes on the tests' engine. */
export const dockerEnv = () => ({
  DOCKER_HOST: process.env.DOCKER_HOST,
  DOCKER_CONFIG: process.env.DOCKER_CONFIG,
  BEEVERFORGE_BOX_IMAGE: component("docker"),
});

/** Halts a factory, and removes what Docker keeps for it. */
export async function clearDocker(factory) {
  await factory.halt();
  removeHoldings(join(factory.home, "sandbox"));
}

/** What Chromium logs for the requests that it drops when a container joins the machine's network. */
export const BY_A_STARTING_CONTAINER = /net::ERR_NETWORK_CHANGED/;
