import { knownForms } from "../../core/policy/secrets/forms.ts";

export const formsOf = (secrets: string[]): Buffer[] =>
  knownForms(secrets)
    .map((form) => Buffer.from(form))
    .sort((a, b) => b.length - a.length);

/**
 * Overwrites secrets in a stream with asterisks before they reach the sandbox's disk. The length stays, since a
 * file's size says how much of a run's output has been copied.
 */
export function masking(secrets: string[], write: (chunk: Buffer) => void) {
  const forms = formsOf(secrets);
  const longest = forms[0]?.length ?? 0;
  if (longest === 0) return { write, end(): void {} };
  let held = Buffer.alloc(0);
  return {
    write(chunk: Buffer): void {
      const data = Buffer.concat([held, chunk]);
      for (const form of forms) {
        for (let at = data.indexOf(form); at !== -1; at = data.indexOf(form, at + form.length))
          data.fill("*", at, at + form.length);
      }
      // The end of an unfinished line may be the start of a secret.
      const safe = Math.max(data.lastIndexOf("\n") + 1, data.length - longest + 1);
      held = data.subarray(safe);
      if (safe > 0) write(data.subarray(0, safe));
    },
    end(): void {
      if (held.length > 0) write(held);
    },
  };
}
