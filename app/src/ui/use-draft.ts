import { useMemo, useSyncExternalStore } from "react";
import { type Origin, onDrafts, parseDraft, readDraft, storedDraft, writeDraft } from "./drafts.ts";

export interface DraftState {
  /** Whether anything is typed and unsent. */
  edited: boolean;
  /** The thing at the first edit, or as it is now while there is none. Its version goes with a save. */
  origin: Origin;
  /** Whether the thing has changed since the first edit. */
  stale: boolean;
  /** Keeps the text as an edit of the thing as it is now. It is for a person who has seen what changed. */
  rebase(): void;
  /** The same until the text changes, also after a reload. It lets the server tell a retry from a new request. */
  requestKey: string | undefined;
}

const UNKNOWN: Origin = { text: "", version: "" };

/**
 * Typed text that belongs to one version of one thing. Every part of the page, and every tab, sees the same.
 * `key` names the thing, and starts with `PROJECT:` if it is a project's, so that the draft goes with the project.
 * `current` and `version` are the thing as it is now. Setting null forgets the draft, and `current` shows again.
 */
export function useDraft(
  key: string,
  current = "",
  version = current,
): [string, (text: string | null) => void, DraftState] {
  const stored = useSyncExternalStore(
    onDrafts,
    () => storedDraft(key),
    () => null,
  );
  const draft = useMemo(() => parseDraft(stored), [stored]);
  const now = { text: current, version };
  const origin = draft ? (draft.origin ?? UNKNOWN) : now;

  function change(text: string | null): void {
    const last = readDraft(key);
    writeDraft(key, text === current ? null : text, last ? last.origin : now);
  }

  const state = {
    edited: draft !== null,
    origin,
    stale: origin.version !== version,
    rebase: () => writeDraft(key, readDraft(key)?.text ?? null, now),
    requestKey: draft?.requestKey ?? undefined,
  };
  return [draft?.text ?? current, change, state];
}
