import { z } from "zod";
import { type Screen, screenNames } from "./boxes/pictures.ts";

const pictureViewSchema = z.object({
  file: z.int().describe("GET /api/v1/files/FILE gives the PNG"),
  width: z.int(),
  height: z.int(),
});
export type KeptPicture = z.infer<typeof pictureViewSchema>;

const areaSchema = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int() });
export type Area = z.infer<typeof areaSchema>;

/** What came of showing one page of one commit on one screen. Its texts hold no secret. */
export interface PageVisit {
  path: string;
  screen: Screen;
  status: number | null;
  errors: string[];
  picture: (KeptPicture & { text: string; cut: boolean; moving: boolean }) | null;
  /** Why there is no picture, as the end of a sentence. */
  reason: string | null;
}

/** What came of running one commit's preview. */
export interface Showing {
  visits: PageVisit[];
  /** Why its server did not start or has stopped. The first line is a clause, and a remedy may follow. */
  problem: string | null;
  /** Why the factory could not take the pictures, in the same form. */
  untaken: string | null;
}

const screenViewSchema = z.object({
  screen: z.enum(screenNames),
  before: pictureViewSchema.nullable(),
  after: pictureViewSchema.nullable(),
  changed: z.boolean().describe("Whether the two pictures differ. False if one is missing"),
  areas: z.array(areaSchema).describe("Where they differ, in the pixels of `after`"),
});
export type ScreenView = z.infer<typeof screenViewSchema>;

/** The most pressing comes first. `failing` is an error status that the change did not bring. */
export const pageStates = ["broken", "changed", "new", "uncompared", "failing", "unchanged"] as const;

const pageViewSchema = z.object({
  path: z.string(),
  state: z.enum(pageStates),
  notes: z.array(z.string()),
  errors: z.array(z.string()).describe("Console errors that the base lacks. Of an uncompared page, all"),
  screens: z.array(screenViewSchema),
});
export type PageView = z.infer<typeof pageViewSchema>;

export const pagesViewSchema = z.object({
  base: z.string().nullable().describe("The commit of the pictures before"),
  commit: z.string().nullable().describe("The commit of the pictures after"),
  pages: z.array(pageViewSchema),
});

export const previewCheckSchema = z.object({
  key: z.int().describe("The step that has the server's log"),
  summary: z.string(),
  problem: z.string().nullable().describe("Why the preview does not run, with a remedy"),
  untaken: z.string().nullable().describe("Why pictures could not be taken, with a remedy"),
  faults: z.array(z.string()).describe("Pages that the change has broken"),
  pages: z.int(),
  changed: z.array(z.string()).describe("The paths that look different, or are new"),
  doubtful: z.array(z.string()).describe("The paths that could not be compared, or were failing already"),
  errors: z.int().describe("How many console errors are new"),
});
export type PreviewCheck = z.infer<typeof previewCheckSchema>;
