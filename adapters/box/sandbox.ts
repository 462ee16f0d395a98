import { z } from "zod";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { trafficSchema } from "../../core/contracts/boxes/network.ts";
import { pictureReplySchema } from "../../core/contracts/boxes/pictures.ts";
import {
  type BoxKindName,
  type StartReply,
  serverStateSchema,
  startReplySchema,
} from "../../core/contracts/boxes/sandbox-wire.ts";
import { checkSchema } from "../../core/contracts/projects/check.ts";
import { readingSchema } from "../../core/contracts/spending/gateway.ts";
import { cacheKeyOf } from "../../core/policy/boxes/cache-key.ts";
import type { Box, Source } from "../../core/ports/box.ts";
import type { SandboxAddress } from "../../core/ports/box-runner.ts";
import { Connection } from "./connection.ts";
import { decodeFrames } from "./frames.ts";

/** After this timeout the sandbox goes on removing by itself, and is asked again later. */
const KEEP_ONLY_MS = 20_000;
const HINT_MS = 5000;

/**
 * Boxes of one kind, run by the sandbox service. An aborted `follow` throws its signal's reason.
 *
 * @example
 * const box = sandboxBox("container", { url: "http://sandbox:8788", token });
 */
export function sandboxBox(kind: BoxKindName, address: SandboxAddress): Box {
  const sandbox = new Connection(address);
  const boxes = `/kinds/${kind}/boxes`;
  const boxPath = (id: string): string => `${boxes}/${encodeURIComponent(id)}`;
  const commandPath = (id: string, key: string): string =>
    `${boxPath(id)}/commands/${encodeURIComponent(key)}`;

  /** Uploads the commits that a reply has asked for, and then asks again. */
  async function supply(
    box: BoxSpec,
    source: Source,
    { needs }: StartReply,
    ask: () => Promise<StartReply>,
  ): Promise<void> {
    if (!needs) return;
    const bundle = await source.bundle(needs.want, needs.have);
    const upload = `/projects/${cacheKeyOf(box)}/commits?want=${needs.want.join(",")}`;
    await sandbox.bytes("POST", upload, { body: bundle, duplex: "half" });
    if ((await ask()).needs) throw sandbox.outage("it lost the commits that it had just been sent");
  }

  return {
    async start(box, command, source) {
      const ask = async (spec: BoxSpec, ifKnown = false): Promise<StartReply> => {
        const body = JSON.stringify({ box: spec, command, ifKnown });
        return startReplySchema.parse(await sandbox.json("POST", boxes, { body }));
      };
      // A box that is there already needs nothing more of the repository, which may be out of reach by now.
      const first = await ask(box, source.supplements !== undefined);
      const whole = first.unknown ? { ...box, ...(await source.supplements?.(box)) } : box;
      await supply(box, source, first.unknown ? await ask(whole) : first, () => ask(whole));
    },

    async sendAhead(box, source) {
      const body = JSON.stringify({ ...box, ...(await source.supplements?.(box)) });
      const ask = async (): Promise<StartReply> =>
        startReplySchema.parse(
          await sandbox.json("POST", `/kinds/${kind}/expected`, {
            body,
            signal: AbortSignal.timeout(HINT_MS),
          }),
        );
      await supply(box, source, await ask(), ask);
    },

    // An agent could reach into a process box, so none is made before the agent has ended.
    ...(kind === "container" && {
      async standBy(boxId, box, setupCredentials) {
        const init = {
          body: JSON.stringify({ box, setupCredentials }),
          signal: AbortSignal.timeout(HINT_MS),
        };
        await sandbox.bytes("POST", `${boxPath(boxId)}/standby`, init);
      },
    }),

    async *follow(boxId, key, signal) {
      try {
        const { body } = await sandbox.open("GET", `${commandPath(boxId, key)}/output`, { signal });
        for await (const output of body ? decodeFrames(body) : []) {
          yield output;
          if ("ending" in output) return;
        }
        throw new Error("the output was cut before the command ended");
      } catch (error) {
        signal.throwIfAborted();
        throw sandbox.outage(error);
      }
    },

    async kill(boxId, key) {
      await sandbox.bytes("POST", `${commandPath(boxId, key)}/kill`);
    },

    async collect(boxId) {
      const { body } = await sandbox.open("GET", `${boxPath(boxId)}/work`);
      return body && sandbox.chunks(body);
    },

    async traffic(boxId) {
      return trafficSchema.parse(await sandbox.json("GET", `${boxPath(boxId)}/traffic`));
    },

    packHome: (boxId, paths) =>
      sandbox.bytes("POST", `${boxPath(boxId)}/home`, { body: JSON.stringify(paths) }),

    takesFiles: true,

    gateway: {
      async read(boxId, key, seen, signal) {
        const path = `${commandPath(boxId, key)}/meter?seen=${encodeURIComponent(seen ?? "")}`;
        return readingSchema.nullable().parse(await sandbox.json("GET", path, { signal }));
      },
      async grant(boxId, key, grant) {
        await sandbox.bytes("PUT", `${commandPath(boxId, key)}/grant`, { body: JSON.stringify(grant) });
      },
      async grantMcp(boxId, key, servers, signal) {
        const body = JSON.stringify(servers);
        await sandbox.bytes("PUT", `${commandPath(boxId, key)}/mcp-servers`, { body, signal });
      },
    },

    servers: {
      async answering(boxId, key, signal) {
        for (;;) {
          const reply = await sandbox.json("GET", `${commandPath(boxId, key)}/server`, { signal });
          const { port, ended } = serverStateSchema.parse(reply);
          if (ended || port !== null) return ended ? null : port;
        }
      },
      async picture(boxId, key, request, signal) {
        const init = { body: JSON.stringify(request), signal };
        for (;;) {
          const reply = pictureReplySchema.parse(
            await sandbox.json("POST", `${commandPath(boxId, key)}/picture`, init),
          );
          if (reply !== "pending") return reply;
        }
      },
      tunnel: async (boxId, key) => ({
        url: sandbox.urlOf(`${commandPath(boxId, key)}/tunnel`),
        token: address.token,
      }),
    },

    async remove(boxId) {
      await sandbox.bytes("DELETE", boxPath(boxId));
    },

    async keepOnly(cacheKeys) {
      const signal = AbortSignal.timeout(KEEP_ONLY_MS);
      await sandbox.bytes("PUT", `/kinds/${kind}/kept`, { body: JSON.stringify(cacheKeys), signal });
    },

    async list() {
      return z.array(z.string()).parse(await sandbox.json("GET", boxes));
    },

    async check(image) {
      const query = image === null ? "" : `?image=${encodeURIComponent(image)}`;
      return z.array(checkSchema).parse(await sandbox.json("GET", `/kinds/${kind}/checks${query}`));
    },
  };
}
