import { z } from "zod";

const common = {
  name: z.string(),
  message: z.string(),
  credentials: z.array(z.string()).optional().describe("Storing one of these puts it right"),
  image: z.string().optional().describe("Giving the project this image puts it right"),
};

/** One line of `doctor`. Anything but `ok` carries a remedy. */
export const checkSchema = z.discriminatedUnion("status", [
  z.object({ ...common, status: z.literal("ok"), remedy: z.string().optional() }),
  z.object({ ...common, status: z.enum(["warning", "failed"]), remedy: z.string().min(1) }),
]);
export type Check = z.infer<typeof checkSchema>;
