import { z } from "zod";
import { projectSettingsSchema } from "./project.ts";

/** The settings that say what a box is made of. */
export const boxSettingsSchema = projectSettingsSchema.pick({
  image: true,
  dockerfile: true,
  services: true,
});
export type BoxSettings = z.infer<typeof boxSettingsSchema>;

/** An image and services that a repository or an agent suggests. Only an admin turns them into settings. */
export const offerSchema = z.object({
  settings: boxSettingsSchema.partial().describe("What project.set takes, and doctor as box"),
  was: boxSettingsSchema.describe("What project.set takes as was"),
  sets: z.array(z.string()).describe("Each setting in words. Empty if there is nothing to set"),
  notes: z.array(z.string()).describe("What is suggested and not offered, each with its remedy"),
});
export type Offer = z.infer<typeof offerSchema>;
