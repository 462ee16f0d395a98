import { z } from "zod";

/** Widths and heights are in CSS pixels. A picture has `scale` pixels for each. */
export const screens = {
  desktop: { width: 1280, height: 800, scale: 1 },
  phone: { width: 390, height: 844, scale: 2 },
} as const;

export type Screen = keyof typeof screens;
export const screenNames = Object.keys(screens) as Screen[];

export const pictureLimits = {
  /** A page is cut here, in CSS pixels. */
  height: 6000,
  /** A page that is wider than its screen is cut here. */
  width: 1280,
  /** A picture that would be larger shows less of the page. */
  bytes: 5 * 1024 * 1024,
  /** Different console errors of one visit, and the characters of each. */
  errors: 100,
  errorUnits: 8000,
} as const;

export const pictureRequestSchema = z.object({
  path: z.string().startsWith("/"),
  screen: z.enum(screenNames),
  /** The time that the page's scripts read. */
  clock: z.int(),
});
export type PictureRequest = z.infer<typeof pictureRequestSchema>;

const visit = {
  /** Null if no answer came. */
  status: z.int().nullable(),
  errors: z.array(z.string().max(pictureLimits.errorUnits)).max(pictureLimits.errors),
};

export const pictureSchema = z.discriminatedUnion("end", [
  z.object({
    ...visit,
    end: z.literal("taken"),
    /** In base64. */
    png: z.string().max(pictureLimits.bytes * 1.4),
    /** A digest of the page's text. Empty if it has none. */
    text: z.string(),
    /** The page goes on below the picture. */
    cut: z.boolean(),
    /** The page never stood still. */
    moving: z.boolean(),
  }),
  /** The page is at fault. Its reason is the end of a sentence. */
  z.object({ ...visit, end: z.literal("unloaded"), reason: z.string() }),
  z.object({ end: z.literal("no_browser"), reason: z.string() }),
]);
export type Picture = z.infer<typeof pictureSchema>;

/** With `pending`, ask again. Null if the server has ended. */
export const pictureReplySchema = z.union([pictureSchema, z.literal("pending")]).nullable();
export type PictureReply = z.infer<typeof pictureReplySchema>;
