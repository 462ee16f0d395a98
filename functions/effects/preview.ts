import type { EffectOf, ResultOf } from "../../core/contracts/jobs/effect.ts";
import type { Showing } from "../../core/contracts/pages.ts";
import { isPreviewable } from "../../core/contracts/previews.ts";
import { keepPictureList, readPictureList, removeEarlierPictures } from "../../db/jobs/pictures.ts";
import type { Watch } from "../boxes/command.ts";
import type { Ran } from "../boxes/output.ts";
import { comparePages } from "../pictures/compare.ts";
import { notTaken, type Taken, takePictures } from "../pictures/take.ts";
import { startServer, whyServerEnded } from "../previews/server.ts";
import { followCommand, keyOf } from "./commands.ts";
import type { EffectContext, Handler } from "./handler.ts";

async function resultOf(
  context: EffectContext,
  { of, before }: EffectOf<"preview">,
  showing: Showing,
): Promise<ResultOf<"preview">> {
  const { db, job, open } = context;
  if (of === "base") {
    const file = await keepPictureList(db, { jobId: job.id, key: open.key }, showing);
    return { end: "shown", file, lack: showing.problem ?? showing.untaken };
  }
  const base = before === null ? null : await readPictureList<Showing>(db, before);
  return { end: "judged", findings: await comparePages(context, base, showing) };
}

/** Stores the server's log while its pages are visited, and then ends it. If either fails, the server runs on for the next try. */
async function watchServer(
  context: EffectContext,
  effect: EffectOf<"preview">,
  watch: Watch,
): Promise<[Ran, Taken]> {
  const [done, failed] = [new AbortController(), new AbortController()];
  const closing = AbortSignal.any([watch.closing, failed.signal]);
  const both = [
    followCommand(context, effect.box, { ...watch, closing }, { kill: done.signal }),
    takePictures(context, effect, closing).then((taken) => {
      done.abort();
      return taken;
    }),
  ] as const;
  try {
    return await Promise.all(both);
  } finally {
    failed.abort();
    await Promise.allSettled(both);
    // A server never ends by itself, and there may be no next worker. If there is one, it starts over.
    if (watch.closing.aborted && !done.signal.aborted) await context.box.remove(effect.box);
  }
}

export const preview: Handler<"preview"> = {
  async run(context, effect) {
    const { db, box, job, open } = context;
    if (effect.before === null) await removeEarlierPictures(db, { jobId: job.id, key: open.key });
    const commit = effect.of === "base" ? job.base : job.head;
    if (box.servers && isPreviewable(job))
      return startServer({ ...context, job }, { box: effect.box, key: keyOf(context), commit });
    const problem = "the preview does not start: this kind of box cannot run one.\nUse container boxes.";
    return resultOf(context, effect, { visits: [], problem, untaken: null });
  },

  async follow(context, effect, watch) {
    const [ran, { reached, ...taken }] = await watchServer(context, effect, watch);
    if (watch.ending.aborted) return null;
    const { end } = ran.ending;
    // An earlier try may have ended the server, and died before it could record its result.
    if (end === "lost" || (end === "killed" && reached !== "the end")) return { end: "lost" };
    // Nothing says that the base does not start, so this is not let off as if it were the base's fault.
    if (end === "box_failed" && effect.of === "base")
      return resultOf(context, effect, { visits: [], problem: null, untaken: notTaken(whyServerEnded(ran)) });
    const what = reached === "nothing" ? "does not start" : "stopped";
    const problem = end === "killed" ? null : `the preview ${what}: ${whyServerEnded(ran)}`;
    return resultOf(context, effect, { ...taken, problem });
  },
};
