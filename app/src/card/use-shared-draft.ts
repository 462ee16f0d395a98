import { useCallback, useSyncExternalStore } from "react";

/** As in `useDraft`, so that signing out forgets these too. */
const PREFIX = "draft:";

const listeners = new Set<() => void>();
/** What storage did not take, because it is full or forbidden. It lasts as long as the page. */
const unstored = new Map<string, string>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

export function readDraft(key: string): string {
  try {
    return unstored.get(key) ?? localStorage.getItem(PREFIX + key) ?? "";
  } catch {
    return "";
  }
}

export function writeDraft(key: string, text: string): void {
  try {
    if (text === "") localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
    unstored.delete(key);
  } catch {
    unstored.set(key, text);
  }
  for (const listener of listeners) listener();
}

/** A draft that several parts of a page, and several tabs, see and change together. */
export function useSharedDraft(key: string): [string, (text: string) => void] {
  const text = useSyncExternalStore(
    subscribe,
    () => readDraft(key),
    () => "",
  );
  return [text, useCallback((next: string) => writeDraft(key, next), [key])];
}
