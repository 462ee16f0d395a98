// Unsent text is kept in the browser's storage, so that it survives a reload and all tabs agree on it.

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

const listeners = new Set<() => void>();
/** Drafts that storage refused, because it is full or forbidden. They last as long as the page. */
const unstored = new Map<string, string>();

export function onDrafts(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener("storage", listener);
  return () => {
    listeners.delete(listener);
    removeEventListener("storage", listener);
  };
}

function read(item: string): string | null {
  try {
    return unstored.get(item) ?? localStorage.getItem(item);
  } catch {
    return null;
  }
}

function write(item: string, value: string | null): void {
  unstored.delete(item);
  try {
    if (value === null) localStorage.removeItem(item);
    else localStorage.setItem(item, value);
  } catch {
    if (value !== null) unstored.set(item, value);
  }
  for (const listener of listeners) listener();
}

export const storedDraft = (key: string): string | null => read(PREFIX + key);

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
  // `randomUUID` exists only on HTTPS and on loopback.
  const requestKey = crypto.getRandomValues(new Uint32Array(4)).join("-");
  write(PREFIX + key, text === null ? null : JSON.stringify({ text, origin, requestKey } satisfies Draft));
}

/** Forgets the drafts whose keys start with `start`. */
export function forgetDrafts(start = ""): void {
  const items = [...unstored.keys()];
  try {
    items.push(...Object.keys(localStorage));
  } catch {
    // Storage is forbidden, so it holds none.
  }
  for (const item of items) if (item.startsWith(PREFIX + start)) write(item, null);
}

/** Forgets the drafts of each project that has been removed, even if a new project has its name. */
export function keepDraftsOf(projects: { name: string; addedAt: string }[]): void {
  const now = new Map(projects.map(({ name, addedAt }) => [name, addedAt]));
  const before: [string, string][] = JSON.parse(read(PROJECTS) ?? "[]");
  for (const [name, addedAt] of before) if (now.get(name) !== addedAt) forgetDrafts(`${name}:`);
  write(PROJECTS, JSON.stringify([...now]));
}
