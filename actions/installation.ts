import { z } from "zod";
import { personRoles } from "../core/contracts/people.ts";

import { action, nothing } from "./action.ts";

export const installationActions = {
  status: action({
    summary: "Who you are, and why no job can run, if none can",
    role: "viewer",
    input: nothing,
    output: z.object({ login: z.string(), role: z.enum(personRoles), problem: z.string().nullable() }),
    run: async ({ person, workerProblem }) => ({ ...person, problem: await workerProblem() }),
  }),

  adapters: action({
    summary: "Every port and its registered kinds",
    role: "viewer",
    input: nothing,
    output: z.record(z.string(), z.array(z.string())),
    run: async ({ registry }) => registry.kinds(),
  }),
};
