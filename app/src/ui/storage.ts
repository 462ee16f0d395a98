// The browser's storage can be full or forbidden. These functions work all the same.

const listeners = new Set<() => void>();
/** Items that storage refused, because it is full or forbidden. They last as long as the page. */
const unstored = new Map<string, string>();

export function onItems(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

export function readItem(item: string): string | null {
  try {
    return unstored.get(item) ?? localStorage.getItem(item);
  } catch {
    return null;
  }
}

export function writeItem(item: string, value: string | null): void {
  unstored.delete(item);
  try {
    if (value === null) localStorage.removeItem(item);
    else localStorage.setItem(item, value);
  } catch {
    if (value !== null) unstored.set(item, value);
  }
  for (const listener of listeners) listener();
}

export function storedItems(): string[] {
  try {
    return [...unstored.keys(), ...Object.keys(localStorage)];
  } catch {
    // Storage is forbidden, so it holds none.
    return [...unstored.keys()];
  }
}
