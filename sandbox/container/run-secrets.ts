import { Readable } from "node:stream";
import type { Container } from "dockerode";
import { z } from "zod";
import type { Program, Run } from "../kind.ts";
import { containerShell } from "./exec.ts";
import { quickShell } from "./sessions.ts";

/** The file is in memory, and in a box whose command has these values anyway. */
const fileOf = (run: Run): string => `/dev/shm/beeverforge.${run.name}`;

/** The values to mask in each run's output. A sandbox that restarts finds them in the box, not on its own disk. */
export class RunSecrets {
  private readonly known = new WeakMap<Run, string[]>();

  async keep(container: Container, run: Run, { masked = [], env }: Program): Promise<void> {
    const values = masked.flatMap((name) => env[name] ?? []);
    this.known.set(run, values);
    if (values.length === 0) return;
    await quickShell(container)('umask 077; cat >"$1"', [fileOf(run)], Readable.from(JSON.stringify(values)));
  }

  async recall(reach: () => Promise<Container>, run: Run): Promise<string[]> {
    const read = async (): Promise<string[]> => {
      const { stdout } = await containerShell(await reach())('head -c 1000000 "$1"', [fileOf(run)]);
      return z.array(z.string()).parse(JSON.parse(stdout.toString()));
    };
    // Most runs have no secrets, and so no file.
    return this.known.get(run) ?? read().catch(() => []);
  }
}
