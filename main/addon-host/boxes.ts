import { removeAnyKind } from "../../adapters/box/runner.ts";
import type { Registry } from "../../adapters/registry.ts";
import type { Box } from "../../core/ports/box.ts";
import type { SandboxAddress } from "../../core/ports/box-runner.ts";
import type { Db } from "../../db/connect.ts";
import type { Addons } from "./load.ts";
import { within } from "./within.ts";

const PATIENCE_MS = 60_000;

type Holder = Pick<Box, "list" | "remove">;

/** The boxes that add-ons hold, for the reaper. Each provider is made when it is used, since that may fail. */
export function addedBoxes(registry: Registry, addons: Addons, sandbox: SandboxAddress, db: Db): Holder[] {
  function ofRunner(kind: string): Holder {
    const runner = registry.pick("box_runner", kind)({ db });
    return {
      list: () => runner.list(),
      remove: (id) => removeAnyKind(runner, (box, at) => registry.pick("box", box)(at), id),
    };
  }
  const makers = [
    ...addons.kindsOf("box").map((kind) => () => registry.pick("box", kind)(sandbox)),
    ...addons.kindsOf("box_runner").map((kind) => () => ofRunner(kind)),
  ];
  return makers.map((make) => ({
    list: async () => within(PATIENCE_MS, make().list()),
    remove: async (id) => within(PATIENCE_MS, make().remove(id)),
  }));
}
