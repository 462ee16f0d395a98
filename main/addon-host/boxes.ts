import { keepOnlyOn, removeAnyKind } from "../../adapters/box/runner.ts";
import type { Registry } from "../../adapters/registry.ts";
import type { Box } from "../../core/ports/box.ts";
import type { SandboxAddress } from "../../core/ports/box-runner.ts";
import type { Db } from "../../db/connect.ts";
import type { Addons } from "./load.ts";
import { within } from "./within.ts";

const PATIENCE_MS = 60_000;

type Holder = Pick<Box, "list" | "remove" | "keepOnly">;

/** The boxes that add-ons hold, for the reaper. Each provider is made when it is used, since that may fail. */
export function addedBoxes(registry: Registry, addons: Addons, sandbox: SandboxAddress, db: Db): Holder[] {
  function ofRunner(kind: string): Holder {
    const runner = registry.pick("box_runner", kind)({ db });
    const boxAt = (box: string, at: SandboxAddress): Box => registry.pick("box", box)(at);
    return {
      list: () => runner.list(),
      remove: (id) => removeAnyKind(runner, boxAt, id),
      // A runner names only the sandboxes that have a box now.
      async keepOnly(cacheKeys) {
        const found = await Promise.all((await runner.list()).map((id) => runner.find(id)));
        const distinct = new Map(found.flatMap((at) => (at ? [[at.url, at] as const] : [])));
        await keepOnlyOn([...distinct.values()], boxAt, cacheKeys);
      },
    };
  }
  const makers = [
    ...addons.kindsOf("box").map((kind) => () => registry.pick("box", kind)(sandbox)),
    ...addons.kindsOf("box_runner").map((kind) => () => ofRunner(kind)),
  ];
  return makers.map((make) => ({
    list: async () => within(PATIENCE_MS, make().list()),
    remove: async (id) => within(PATIENCE_MS, make().remove(id)),
    keepOnly: async (cacheKeys) => within(PATIENCE_MS, Promise.resolve(make().keepOnly?.(cacheKeys))),
  }));
}
