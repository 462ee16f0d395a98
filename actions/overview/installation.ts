import { z } from "zod";
import { action, nothing } from "../action.ts";
import { standing, standingFields } from "../people/people.ts";

export const installationActions = {
  status: action({
    summary: "Who you are, and why no job can run, if none can",
    role: "viewer",
    input: nothing,
    output: z.object({ ...standingFields, problem: z.string().nullable() }),
    run: async (call) => ({ ...(await standing(call)), problem: await call.workerProblem() }),
  }),

  adapters: action({
    summary: "Every port and its registered kinds",
    role: "viewer",
    input: nothing,
    output: z.record(z.string(), z.array(z.string())),
    run: async ({ registry }) => registry.kinds(),
  }),
};
