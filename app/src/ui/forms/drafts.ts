// Unsent text is kept in the browser's storage, so that it survives a reload and all tabs agree on it.

import { randomKey } from "../../api/random-key.ts";
import { readItem, storedItems, writeItem } from "../storage.ts";
import { forgetContent } from "./draft-files.ts";

const PREFIX = "draft:";
/** This storage key records when each project that may have drafts was added. */
const PROJECTS = "draft-projects";

/** The text and version that a draft started from. */
export interface Origin {
  text: string;
  version: string;
}

interface Draft {
  text: string;
  /** Null for a draft that an earlier version of the panel stored as bare text. */
  origin: Origin | null;
  requestKey: string | null;
}

export const storedDraft = (key: string): string | null => readItem(PREFIX + key);

export function parseDraft(stored: string | null): Draft | null {
  if (stored === null) return null;
  try {
    const draft = JSON.parse(stored);
    if (typeof draft.text === "string" && "origin" in draft) return draft;
  } catch {
    // The draft is bare text from an earlier version.
  }
  return { text: stored, origin: null, requestKey: null };
}

export const readDraft = (key: string): Draft | null => parseDraft(storedDraft(key));

export function writeDraft(key: string, text: string | null, origin: Origin | null): void {
  const requestKey = randomKey();
  writeItem(
    PREFIX + key,
    text === null ? null : JSON.stringify({ text, origin, requestKey } satisfies Draft),
  );
}

/** Forgets the drafts whose keys start with `start`. */
export function forgetDrafts(start = ""): void {
  for (const item of storedItems()) if (item.startsWith(PREFIX + start)) writeItem(item, null);
  forgetContent(start);
}

/** Forgets the drafts of each project that has been removed, even if a new project has its name. */
export function keepDraftsOf(projects: { name: string; addedAt: string }[]): void {
  const now = new Map(projects.map(({ name, addedAt }) => [name, addedAt]));
  const before: [string, string][] = JSON.parse(readItem(PROJECTS) ?? "[]");
  for (const [name, addedAt] of before) if (now.get(name) !== addedAt) forgetDrafts(`${name}:`);
  writeItem(PROJECTS, JSON.stringify([...now]));
}
