import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import type { Check } from "../../../core/contracts/projects/check.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import type { Daemon } from "../daemon.ts";
import { keeperUser } from "../layout.ts";
import { hostAlias } from "../network/host-address.ts";
import { firewallOf } from "../network/plan.ts";
import { firewallLabels, firewallsOf } from "./firewalls.ts";
import { withHelper } from "./helper.ts";

/** Marks the container whose network the steps of a project's Dockerfile run in. */
export const buildLabel = "beeverforge.builds";

/**
 * Calls `use` with a network mode for containers that Docker starts by itself, such as the steps of a build. With that
 * mode, they reach what an open box of the project does.
 */
export function withOpenNetwork<T>(
  daemon: Daemon,
  spec: Pick<BoxSpec, "project" | "network">,
  use: (networkMode: string) => Promise<T>,
): Promise<T> {
  const options = {
    User: keeperUser,
    Labels: { ...firewallLabels(firewallOf(spec)), [buildLabel]: spec.project },
    HostConfig: { NetworkMode: "bridge", ExtraHosts: [hostAlias] },
  };
  return withHelper(daemon, "wait", options, async (holder) => {
    await firewallsOf(daemon).open(holder);
    return use(`container:${holder.id}`);
  });
}

/** Sets a firewall that nothing uses, to see whether this Docker can. */
export function checkFirewall(daemon: Daemon): Promise<Check> {
  const name = "firewall";
  const message =
    "It keeps boxes from the host, other boxes, the factory's services and link-local addresses.";
  return withOpenNetwork<Check>(daemon, { project: "PROJECT" }, async () => ({
    name,
    status: "ok",
    message,
  })).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    return { name, status: "failed", message: error.message, remedy: error.remedy };
  });
}
