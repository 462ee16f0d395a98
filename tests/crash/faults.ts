import { execFileSync } from "node:child_process";
import { rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withChildren } from "../support/processes.ts";
import { eventually } from "../support/waiting.ts";
import { kill } from "./processes.ts";

async function killEverything({ factory }, meanwhile = () => {}) {
  const { inngest } = factory;
  const ours = [...["worker", "sandbox", "panel"].map(factory.pid), ...withChildren(factory.pid("postgres"))];
  const halted = factory.halt("SIGKILL");
  ours.forEach(kill);
  meanwhile();
  await Promise.all([halted, inngest?.kill(), inngest?.redis.kill()]);
  await inngest?.redis.start();
  await Promise.all([inngest?.start(), factory.start()]);
}

/** Does something to the job's run, as the dashboard would. False if Inngest has no such run just now. */
async function toRun({ factory }, job, mutation) {
  const [{ run_id: runID } = {}] = await factory.sql`select run_id from jobs where project = ${job.name}`;
  return factory.inngest.graphql(`mutation ($runID: ULID!) { ${mutation} }`, { runID }).then(
    () => true,
    () => false,
  );
}

/** Each takes the world, the job and some milliseconds. One that gives false did not happen. */
export const everywhere = {
  "kill the worker": ({ factory }) => factory.kill("worker"),
  "kill the sandbox": ({ factory }) => factory.kill("sandbox"),
  "kill the panel": ({ factory }) => factory.kill("panel"),
  "kill Postgres": ({ factory }) => factory.kill("postgres"),
  "kill every service": (world) => killEverything(world),
  async "cut the forge off"({ forge }, _, ms) {
    const mend = forge.cut();
    await sleep(1000 + ms);
    mend();
  },
};

export const onInngest = {
  "kill Inngest": ({ factory: { inngest } }) => inngest.kill().then(inngest.start),
  "wipe Redis": ({ factory }) => factory.inngest.redis.ask("FLUSHALL"),
  "cancel the run": (world, job) => toRun(world, job, "cancelRun(runID: $runID) { id }"),
  "rerun the run": (world, job) => toRun(world, job, "rerun(runID: $runID)"),
};

/** These can end an agent in mid-pass, which then has to run again. */
export const harmful = {
  "kill every service and box": (world) => killEverything(world, () => world.boxes.kill(world.factory)),
  async "fill the disk"({ factory }, _, ms) {
    const filler = join(factory.dir, "filler");
    await eventually(() => {
      const { bavail, bsize } = statfsSync(factory.dir);
      return execFileSync("fallocate", ["-l", String(bavail * bsize), filler], { stdio: "pipe" });
    });
    await sleep(1000 + ms);
    rmSync(filler);
  },
};
