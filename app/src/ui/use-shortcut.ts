import { useEffect, useEffectEvent } from "react";

const TYPING = "input, textarea, select, [contenteditable], [role=menu], dialog";

/** Binds a key everywhere except in text fields. `mod+k` means Ctrl or ⌘ with K, and works in text fields too. */
export function useShortcut(key: string, act: () => void): void {
  const actNow = useEffectEvent(act);
  useEffect(() => {
    function pressed(event: KeyboardEvent): void {
      const modified = event.ctrlKey || event.metaKey;
      if (event.altKey || event.defaultPrevented || `${modified ? "mod+" : ""}${event.key}` !== key) return;
      if (!modified && event.target instanceof Element && event.target.closest(TYPING)) return;
      event.preventDefault();
      actNow();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, [key]);
}
