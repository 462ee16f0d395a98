import { type BoxKindName, boxKindSchema } from "../../core/contracts/boxes/sandbox-wire.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Box, BoxServers } from "../../core/ports/box.ts";
import type { BoxRunner, SandboxAddress } from "../../core/ports/box-runner.ts";

/** Builds the box port for one kind. Each call goes to the sandbox that the runner chose for that box. */
export function runnerBox(
  runner: BoxRunner,
  boxAt: (sandbox: SandboxAddress) => Box,
  takesFiles = false,
): Box {
  async function find(id: string): Promise<Box | null> {
    const sandbox = await runner.find(id);
    return sandbox && boxAt(sandbox);
  }
  async function existing(id: string): Promise<Box> {
    const box = await find(id);
    if (box) return box;
    throw new Refusal("not_found", `The box ${id} is gone.`, "Its runner no longer has it.");
  }
  async function serversOf(id: string): Promise<BoxServers> {
    const { servers } = await existing(id);
    if (servers) return servers;
    throw new Refusal("invalid", "This kind of box cannot run a preview.", "Use container boxes.");
  }

  return {
    start: async (spec, command, source) => boxAt(await runner.acquire(spec)).start(spec, command, source),
    async *follow(id, key, signal) {
      const box = await find(id);
      yield* box ? box.follow(id, key, signal) : [{ ending: { end: "lost" as const } }];
    },
    kill: async (id, key) => (await find(id))?.kill(id, key),
    collect: async (id) => (await existing(id)).collect(id),
    traffic: async (id) => (await (await find(id))?.traffic?.(id)) ?? { reached: [], blocked: [] },
    packHome: async (id, paths) => (await (await existing(id)).packHome?.(id, paths)) ?? new Uint8Array(),
    takesFiles,
    gateway: {
      read: async (id, key, seen, signal) =>
        (await (await find(id))?.gateway?.read(id, key, seen, signal)) ?? null,
      grant: async (id, key, grant) => (await existing(id)).gateway?.grant(id, key, grant),
      grantMcp: async (id, ...rest) => (await find(id))?.gateway?.grantMcp?.(id, ...rest),
    },
    servers: {
      answering: async (id, ...rest) =>
        (await find(id)) ? (await serversOf(id)).answering(id, ...rest) : null,
      picture: async (id, ...rest) => (await (await find(id))?.servers?.picture?.(id, ...rest)) ?? null,
      tunnel: async (id, key) => (await serversOf(id)).tunnel(id, key),
    },
    async remove(id) {
      await (await find(id))?.remove(id);
      await runner.release(id);
    },
    // A box that was acquired and never started must not look like one whose command may have run.
    async list(prefix = "") {
      const listings = new Map<string, Promise<string[]>>();
      // Only sandboxes with a matching box are asked, so that one that is down holds up only its own jobs.
      const started = (await runner.list())
        .filter((id) => id.startsWith(prefix))
        .map(async (id) => {
          const sandbox = await runner.find(id);
          if (!sandbox) return [];
          if (!listings.has(sandbox.url)) listings.set(sandbox.url, boxAt(sandbox).list());
          return (await listings.get(sandbox.url))?.includes(id) ? [id] : [];
        });
      return (await Promise.all(started)).flat();
    },
    async check() {
      const message = `It answers, and holds ${(await runner.list()).length} boxes. To try one: beeverforge doctor PROJECT --prove`;
      return [{ name: "box runner", status: "ok", message }];
    },
  };
}

/** Removes a box whose kind is not known. */
export async function removeAnyKind(
  runner: Pick<BoxRunner, "find" | "release">,
  boxAt: (kind: BoxKindName, sandbox: SandboxAddress) => Box,
  id: string,
): Promise<void> {
  const sandbox = await runner.find(id);
  for (const kind of boxKindSchema.options) if (sandbox) await boxAt(kind, sandbox).remove(id);
  await runner.release(id);
}

/** Prunes the caches of every kind on these sandboxes. A failure stops no other, and is thrown at the end. */
export async function keepOnlyOn(
  sandboxes: SandboxAddress[],
  boxAt: (kind: BoxKindName, sandbox: SandboxAddress) => Box,
  cacheKeys: string[],
): Promise<void> {
  const boxes = sandboxes.flatMap((sandbox) => boxKindSchema.options.map((kind) => boxAt(kind, sandbox)));
  for (const result of await Promise.allSettled(boxes.map((box) => box.keepOnly?.(cacheKeys))))
    if (result.status === "rejected") throw result.reason;
}
