import { isUtf8 } from "node:buffer";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { limits } from "../../core/contracts/limits.ts";
import { knownForms, shortestSecret } from "../../core/policy/secrets/forms.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { packedIn, unpack } from "./unpack.ts";

const WINDOW_BYTES = 1024 * 1024;
const DEEPEST_ARCHIVE = 4;
/** What each try to unpack counts as, so that a file of nothing but signatures soon uses the allowance up. */
const TRY_BYTES = 8 * 1024;

type Finding = "secret" | "unsearchable";

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** A text of one character for each byte. Without its NULs, ASCII in UTF-16 reads as ASCII. */
const flat = (bytes: Buffer): string => bytes.toString("latin1").replaceAll("\0", "");

/** Without what may stand in the middle of a secret: HTML's entities, a terminal's colours and line breaks. */
const joined = (text: string): string =>
  text
    .replace(/&(?:#(\d{1,3})|#x([\da-f]{1,2})|(amp|lt|gt|quot|apos));/gi, (all, decimal, hex, name) =>
      name
        ? (entities[name] ?? all)
        : String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(hex, 16)),
    )
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with one
    .replace(/\x1b\[[\d;]*m|[\r\n]/g, "");

/** Keeps secrets out of the files of one run of a gate. */
export class SecretScreen {
  readonly #forms: string[];
  /** Matches how any form begins. One search for this is much faster than one for each form. */
  readonly #beginning: RegExp;
  readonly #overlap: number;
  #allowance: number = limits.runUnpackedBytes;

  /** `isStrict`: the box had credentials, so a file that cannot be searched is not kept either. */
  constructor(
    private readonly secrets: string[],
    private readonly isStrict: boolean,
  ) {
    const inBytes = (form: string): string[] => {
      const wide = Buffer.from(form, "utf16le");
      return [flat(Buffer.from(form)), flat(wide), flat(wide.swap16())];
    };
    this.#forms = [...new Set(knownForms(secrets).flatMap(inBytes))];
    const beginnings = this.#forms.map((form) =>
      Buffer.from(form.slice(0, shortestSecret), "latin1").toString("hex").replace(/../g, "\\x$&"),
    );
    this.#beginning = new RegExp([...new Set(beginnings)].join("|"));
    // Entities and UTF-32 make a secret several times as long.
    this.#overlap = 8 * Math.max(0, ...this.#forms.map((form) => form.length));
  }

  /** Text is redacted as a log is. Any other file is kept as it is, or not at all. */
  async clean(name: string, data: Buffer): Promise<Buffer | Finding> {
    const isText = isUtf8(data) && !data.includes(0);
    const isTainted = await this.#holdsSecret(data);
    const cleaned = isText ? Buffer.from(redact(data.toString(), isTainted ? this.secrets : [])) : data;
    if (isTainted && (await this.#holdsSecret(cleaned))) return "secret";
    const finding = this.#forms.length > 0 ? await this.#searchPacked(cleaned, 0, name) : null;
    return finding === "secret" || (finding && this.isStrict) ? finding : cleaned;
  }

  async #holdsSecret(data: Buffer): Promise<boolean> {
    if (this.#forms.length === 0) return false;
    const holds = (text: string): boolean =>
      this.#beginning.test(text) && this.#forms.some((form) => text.includes(form));
    for (let at = 0; at < data.length; at += WINDOW_BYTES) {
      const text = flat(data.subarray(at, at + WINDOW_BYTES + this.#overlap));
      if (holds(text) || holds(joined(text))) return true;
      await yieldToOthers();
    }
    return false;
  }

  async #searchPacked(data: Buffer, depth: number, name?: string): Promise<Finding | null> {
    let finding: Finding | null = null;
    for (const packed of packedIn(data, name)) {
      if (depth === DEEPEST_ARCHIVE || this.#allowance <= 0) return "unsearchable";
      const most = Math.min(limits.archiveMemberBytes, this.#allowance);
      const { content, cost } = packed ? await unpack(packed, most) : { content: null, cost: 0 };
      this.#allowance -= TRY_BYTES + cost;
      if (content && (await this.#holdsSecret(content))) return "secret";
      const inner: Finding | null = content ? await this.#searchPacked(content, depth + 1) : "unsearchable";
      if (inner === "secret" || (inner && this.isStrict)) return inner;
      finding ??= inner;
    }
    return finding;
  }
}
