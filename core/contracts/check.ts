import { z } from "zod";

/** One line of `doctor`. Anything but `ok` carries a remedy. */
export const checkSchema = z.object({
  name: z.string(),
  status: z.enum(["ok", "warning", "failed"]),
  message: z.string(),
  remedy: z.string().optional(),
});
export type Check = z.infer<typeof checkSchema>;
