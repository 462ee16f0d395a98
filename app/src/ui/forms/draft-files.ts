// The content of unsent files, in base64. It is too large for the storage that holds drafts, so it is in IndexedDB.

const NAME = "draft-files";
/** IndexedDB can be full or forbidden. These last as long as the page. */
const unstored = new Map<string, string>();

const transact = <T>(work: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    const opening = indexedDB.open(NAME);
    opening.onupgradeneeded = () => opening.result.createObjectStore(NAME);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(NAME, "readwrite");
      const request = work(transaction.objectStore(NAME));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });

export const keepContent = (key: string, data: string): Promise<unknown> =>
  transact((store) => store.put(data, key)).catch(() => unstored.set(key, data));

export const readContent = async (key: string): Promise<string | undefined> =>
  unstored.get(key) ?? transact<string | undefined>((store) => store.get(key)).catch(() => undefined);

/** Forgets the files whose keys start with `start`. */
export function forgetContent(start: string): void {
  for (const key of unstored.keys()) if (key.startsWith(start)) unstored.delete(key);
  // Signing out leaves the page at once, which a transaction would not survive.
  const forget = async (): Promise<unknown> =>
    start === ""
      ? indexedDB.deleteDatabase(NAME)
      : transact((store) => store.delete(IDBKeyRange.bound(start, `${start}\uffff`)));
  forget().catch(() => {});
}
