import { useMemo, useSyncExternalStore } from "react";
import { onItems } from "../storage.ts";
import { type Origin, parseDraft, readDraft, storedDraft, writeDraft } from "./drafts.ts";

interface DraftState {
  /** Whether anything is typed and unsent. */
  edited: boolean;
  /** The text and version at the first edit, or the current ones if nothing is edited. A save sends this version. */
  origin: Origin;
  /** Whether the stored text has changed since the first edit. */
  stale: boolean;
  /** Keeps the draft as an edit of the current version. Call it once the person has seen what changed. */
  rebase(): void;
  /** This key lets the server tell a retry from a new request. It lasts until the text changes, even across reloads. */
  requestKey: string | undefined;
}

const UNKNOWN: Origin = { text: "", version: "" };

/**
 * Keeps unsent text for one version of something, such as a ticket. All components and tabs share it. `key` names the
 * subject, and starts with `PROJECT:` if the draft should be removed with that project. `current` and `version` are the
 * subject's stored text and version. Setting null forgets the draft, and `current` shows again.
 */
export function useDraft(
  key: string,
  current = "",
  version = current,
): [string, (text: string | null) => void, DraftState] {
  const stored = useSyncExternalStore(
    onItems,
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
