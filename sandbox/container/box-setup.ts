import type { Container } from "dockerode";
import type { BoxSpec, SetupCredentials } from "../../core/contracts/boxes/box.ts";
import type { Progress } from "../kind.ts";
import { type RunStep, runSetup } from "../setup.ts";
import { scrub } from "./images/scrub.ts";
import { type NetworkPlan, retryingWithoutProxy } from "./network/plan.ts";
import { containerSteps } from "./runs.ts";

interface SetupOptions {
  spec: BoxSpec;
  network: NetworkPlan;
  /** True if `setup` has to run again, because the prepared base does not fit the commit. */
  setupAgain: boolean;
  credentials: SetupCredentials | undefined;
}

/** Runs what has to run in the box itself. Returns the first command that fails, or null. */
export async function setUpBox(
  container: Container,
  options: SetupOptions,
  progress: Progress,
): Promise<string | null> {
  const { spec, network, setupAgain, credentials } = options;
  const run = (commands: string[], secrets: Record<string, string> = {}): Promise<string | null> => {
    const step = containerSteps(container, spec, network, progress.log, secrets);
    const forgiving: RunStep = (name, program, signal) =>
      step(name, retryingWithoutProxy(network, program), signal);
    return runSetup(commands, forgiving, progress);
  };

  if (setupAgain && credentials?.baseOnly) {
    progress.log("An agent will work in this box, so setup runs here without its credentials.\n");
    // A failure is ignored: the gates' box has the credentials, and decides whether setup works on this commit.
    await run(spec.setup);
  } else if (setupAgain) {
    const failed = await run(spec.setup, credentials?.env);
    if (failed !== null) return failed;
    await scrub(container, credentials?.env ?? {}, progress);
  }
  return run(spec.afterCheckout);
}
