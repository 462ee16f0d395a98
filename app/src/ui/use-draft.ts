import { useState } from "react";

const PREFIX = "draft:";

function stored(key: string): string | null {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

function store(key: string, text: string | null): void {
  try {
    if (text === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
  } catch {
    // Storage is full or forbidden. The text then lasts as long as the page.
  }
}

/** Typed text that survives a reload. Setting null forgets it, and `initial` shows again. */
export function useDraft(key: string, initial = ""): [string, (text: string | null) => void] {
  const [text, setText] = useState(() => stored(key));
  function change(next: string | null): void {
    store(key, next);
    setText(next);
  }
  return [text ?? initial, change];
}

export function forgetDrafts(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}
