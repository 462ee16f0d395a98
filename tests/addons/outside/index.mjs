// An add-on for each port that has no cloud provider in the core. The tests copy it out of the tree.

import { defineAddon, z } from "beeverforge/addon";
import { folderOf } from "./folder.mjs";
import { metricsSink } from "./metrics-sink.mjs";

function tokenPool(folder) {
  const keys = async (families) =>
    families.flatMap((family) =>
      folder.all().filter(({ name }) => new RegExp(`^${family}(_\\d+)?$`).test(name)),
    );
  const isFree = ({ pausedUntil }) => (pausedUntil ?? 0) <= Date.now();
  return {
    keys,
    async take(families) {
      for (const family of families) {
        const [key] = (await keys([family])).filter(isFree).sort((a, b) => (a.turn ?? 0) - (b.turn ?? 0));
        if (!key) continue;
        folder.put(key.name, { ...key, turn: Math.max(...folder.all().map(({ turn = 0 }) => turn)) + 1 });
        return { name: key.name, value: key.value };
      }
      return null;
    },
    async pause(name, until) {
      const key = folder.get(name);
      folder.put(name, { ...key, pausedUntil: Math.max(until, key.pausedUntil ?? 0) });
    },
  };
}

const sessionStore = (folder) => ({
  save: async (job, saved) =>
    folder.put(job, { ...saved, files: Buffer.from(saved.files).toString("base64") }),
  load: async (job) =>
    folder.get(job) && { ...folder.get(job), files: Buffer.from(folder.get(job).files, "base64") },
  drop: async (job) => folder.remove(job),
});

const boxRunner = (folder, sandbox) => ({
  async acquire({ id }) {
    folder.put(id, { id });
    return sandbox;
  },
  find: async (id) => folder.get(id) && sandbox,
  release: async (id) => folder.remove(id),
  list: async () => folder.all().map(({ id }) => id),
});

export default defineAddon({
  name: "outside",
  settings: z.object({ OUTSIDE_DIR: z.string(), OUTSIDE_URL: z.url(), OUTSIDE_TOKEN: z.string() }),
  register(registry, { settings: { OUTSIDE_DIR: dir, OUTSIDE_URL: url, OUTSIDE_TOKEN: token } }) {
    registry
      .register("token_pool", "files", () => tokenPool(folderOf(dir, "keys")))
      .register("session_store", "files", () => sessionStore(folderOf(dir, "sessions")))
      .register("metrics_sink", "files", () => metricsSink(folderOf(dir, "metrics")))
      .register("box_runner", "other-machine", () => boxRunner(folderOf(dir, "boxes"), { url, token }));
  },
});
