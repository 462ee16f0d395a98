import { storable } from "../core/formats/text.ts";

/** A value exactly as it will come back from Postgres, which takes no NUL and no lone surrogate. */
export const asStored = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value, (_, part: unknown) => (typeof part === "string" ? storable(part) : part)));
