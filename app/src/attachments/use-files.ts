import { Refusal } from "../../../core/contracts/refusal.ts";
import type { Upload } from "../../../core/contracts/thread.ts";
import { safeName, whyNoRoom } from "../../../core/formats/attachments.ts";
import { randomKey } from "../api/random-key.ts";
import { toBase64 } from "../ui/base64.ts";
import { forgetContent, keepContent, readContent } from "../ui/forms/draft-files.ts";
import { readDraft, writeDraft } from "../ui/forms/drafts.ts";
import { useDraft } from "../ui/forms/use-draft.ts";

export interface DraftFile {
  /** Where its content is kept. */
  key: string;
  name: string;
  mime: string;
  bytes: number;
}

export interface Files {
  all: DraftFile[];
  /** It changes whenever the files do. */
  requestKey: string | undefined;
  /** `kept` has the sizes of the card's own attachments. Returns a sentence for each file that was left out. */
  add(files: File[], kept: number[]): Promise<string[]>;
  forget(files: DraftFile[]): void;
  uploads(): Promise<Upload[]>;
}

const parse = (stored = ""): DraftFile[] => JSON.parse(stored || "[]");

async function uploadOf({ key, name }: DraftFile): Promise<Upload> {
  const data = await readContent(key);
  if (data !== undefined) return { name, data };
  throw new Refusal(
    "invalid",
    `This browser no longer has ${name}, so nothing was sent.`,
    "Remove it, and attach it again.",
  );
}

/** The files that this browser has not sent yet. `key` is as for `useDraft`. */
export function useFiles(key: string): Files {
  const [stored, , { requestKey }] = useDraft(key);
  const all = parse(stored);
  const latest = (): DraftFile[] => parse(readDraft(key)?.text);
  const save = (next: DraftFile[]): void =>
    writeDraft(key, next.length > 0 ? JSON.stringify(next) : null, null);

  /** Returns why the file was left out, if it was. */
  async function addOne(file: File, kept: number[]): Promise<string | null> {
    const why = whyNoRoom(file.size, [...kept, ...latest().map(({ bytes }) => bytes)]);
    if (why) return why;
    const data = await toBase64(file).catch(() => null);
    if (data === null) return "It cannot be read. If it is a folder, attach the files in it.";
    const added = {
      key: `${key}:${randomKey()}:`,
      name: safeName(file.name),
      mime: file.type,
      bytes: file.size,
    };
    await keepContent(added.key, data);
    save([...latest(), added]);
    return null;
  }

  return {
    all,
    requestKey,
    async add(files, kept) {
      const problems: string[] = [];
      for (const file of files) {
        const why = await addOne(file, kept);
        if (why) problems.push(`${safeName(file.name)} is not attached. ${why}`);
      }
      return problems;
    },
    forget(files) {
      save(latest().filter((it) => !files.some((gone) => gone.key === it.key)));
      for (const file of files) forgetContent(file.key);
    },
    uploads: () => Promise.all(all.map(uploadOf)),
  };
}
