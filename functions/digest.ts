import { createHash } from "node:crypto";

/** Stands for a JSON value, where only a later comparison is needed. */
export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");
