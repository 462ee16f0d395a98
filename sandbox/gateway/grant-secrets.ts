import { unescape as percentDecoded } from "node:querystring";
import type { Grant } from "../../core/contracts/spending/gateway.ts";
import { knownForms, shortestSecret } from "../../core/policy/secrets/forms.ts";

/** A value of this length or more counts as a token, whatever header it is in. */
const TOKEN_LENGTH = 16;
const secretHeader = /auth|key|token|secret|pass|cookie|sign/i;

/** The values to mask in a reply, in every spelling. Each character stands for one byte. */
export interface Hidden {
  secrets: string[];
  /**
   * Values that the model may write of its own accord: a header such as `X-Region: us-east-1`, or a key that the
   * box has sent itself. They stay in the model's text, since masking them there would corrupt the agent's work.
   */
  words: string[];
}

/** A service may repeat a header whole, without its scheme, decoded, or one field of it. */
function partsOf(value: string): string[] {
  const [, scheme, token = value] = /^(bearer|basic|token) +(.+)$/i.exec(value) ?? [];
  const login = scheme?.toLowerCase() === "basic" ? Buffer.from(token, "base64").toString() : "";
  const fields = token.split(/[\s,;=":]+/).filter((field) => field.length >= TOKEN_LENGTH);
  return [token, login.slice(login.indexOf(":") + 1), ...fields];
}

/** Cuts a key into pieces, to find it when it is truncated. They count from its end, since its prefix is public. */
function piecesOf(value: string): string[] {
  const [random = ""] = /(?<![\w-])[\w-]{32,}$/.exec(value) ?? [];
  return random.slice(random.length % TOKEN_LENGTH).match(new RegExp(`.{${TOKEN_LENGTH}}`, "g")) ?? [];
}

function spellings(values: string[]): string[] {
  const more = values.flatMap((value) => {
    const hex = Buffer.from(value).toString("hex");
    const utf16 = [...value].join("\0");
    const utf8 = Buffer.from(value).toString("latin1");
    return [value.toLowerCase(), hex, hex.toUpperCase(), utf16, utf8, ...piecesOf(value)];
  });
  return values.length === 0 ? [] : [...new Set([...knownForms(values), ...more])];
}

/** Lists what to mask in a model's reply, given the box's `request`. */
export const hiddenBy = ({ key, headers = {}, api }: Grant, request: Buffer): Hidden =>
  hiddenIn(
    [...Object.entries(headers), ["key", key], ["password", percentDecoded(new URL(api.url).password)]],
    request,
  );

/** Lists what to mask of these values. A short dummy key, such as "x" for a local server, is skipped. */
export function hiddenIn(given: [name: string, value: string][], request?: Buffer): Hidden {
  const values = given
    .flatMap(([name, whole]) => partsOf(whole.trim()).map((value) => ({ name, value })))
    .filter(({ value }) => value.length >= shortestSecret);
  const isSecret = ({ name, value }: (typeof values)[number]): boolean =>
    (secretHeader.test(name) || value.length >= TOKEN_LENGTH) && !request?.includes(value);
  const spelled = (secret: boolean): string[] =>
    spellings(values.filter((it) => isSecret(it) === secret).map(({ value }) => value));
  return { secrets: spelled(true), words: spelled(false) };
}
