import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lineRedactor, redact, secretIn } from "../../core/policy/secrets/secrets.ts";

const filler = (length) => "aB3dE6gH9k".repeat(20).slice(0, length);
const base64 = (text) => Buffer.from(text).toString("base64");
const github = `gh${"p_"}${filler(36)}`;
const header = `-----BEGIN ${"PRIVATE"} KEY-----`;

describe("tokens", () => {
  test.each([
    ["an Anthropic key", `sk-${"ant"}-api03-${filler(95)}`],
    ["an Anthropic key", `sk-${"ant"}-oat01-${filler(95)}`],
    ["an OpenAI key", `sk-${"proj"}-${filler(120)}`],
    ["a GitHub token", github],
    ["a GitHub token", `github_${"pat"}_${filler(82)}`],
    ["a GitLab token", `gl${"pat"}-${filler(20)}`],
    ["an AWS access key", `AK${"IA"}${"QWERTY23".repeat(2)}`],
    ["a Google API key", `AI${"zaSy"}${filler(33)}`],
    ["a Slack token", `xo${"xb"}-1234-5678-${filler(24)}`],
    ["a Stripe key", `sk_${"live"}_${filler(24)}`],
    ["an npm token", `np${"m_"}${filler(36)}`],
  ])("%s is found and redacted", (kind, token) => {
    expect(secretIn(`key = "${token}";`, [])).toBe(kind);
    expect(redact(`a\\n${token} b=${token}`, [])).toBe("a\\n[redacted] b=[redacted]");
  });

  test("a real-looking password in a URL is found, and only it is redacted", () => {
    const line = `postgres://shop:${filler(16)}@db.shop.io/shop`;
    expect(secretIn(line, [])).toBe("a password in a URL");
    expect(redact(line, [])).toBe("postgres://shop:[redacted]@db.shop.io/shop");
  });

  test("a signed web token is redacted, but stops no push", () => {
    const token = `ey${"J"}${filler(20)}.ey${"J"}${filler(40)}.${filler(43)}`;
    expect([secretIn(token, []), redact(token, [])]).toEqual([null, "[redacted]"]);
  });

  test.each([
    "postgres://user:password@localhost/shop",
    "amqp://guest:beeverforge@broker:5672",
    `postgres://user:${filler(16)}@127.0.0.1/shop`,
    `https://ci:$${"{DB_Key1}"}@db.shop.io https://ci:<Your1Key>@db.shop.io https://ci:MyPassword1@db.shop.io`,
    "https://shop.io:8080/@Scope1/name git@github.com:shop/shop.git",
    `AK${"IA"}IOSFODNN7EXAMPLE gh${"p_"}${"x".repeat(36)} sk-ant-api03-...`,
    `"integrity": "sha512-${filler(86)}==" commit ${"0a1b2c3d4e".repeat(4)}`,
    `if (pem.startsWith("${header}")) {`,
    `KEY="${header}\\n...\\n"`,
    "-----BEGIN PUBLIC KEY----- -----BEGIN CERTIFICATE-----",
  ])("a placeholder or a harmless look-alike is no finding (%#)", (line) => {
    expect(secretIn(line, ["short"])).toBeNull();
  });
});

describe("known values", () => {
  const value = 'p@ss/w"ord ñ+\\?>>>1';

  test.each([
    ["as it is", value],
    ["in base64", base64(value)],
    ["in base64url", Buffer.from(value).toString("base64url")],
    ["URL-encoded", encodeURIComponent(value)],
    ["form-encoded", new URLSearchParams({ v: value }).toString().slice(2)],
    ["JSON-escaped", JSON.stringify(value).slice(1, -1)],
    ["JSON-escaped twice", JSON.stringify(JSON.stringify(value).slice(1, -1)).slice(1, -1)],
  ])("a value is found and redacted %s", (_, form) => {
    expect(redact(`<${form}>`, [value])).toBe("<[redacted]>");
    expect(secretIn(`<${form}>`, [value])).toBe("one of the factory's own secrets");
  });

  test.each(["u:", "us:", "use:"])("a value is redacted inside base64 that starts with %j", (user) => {
    expect(redact(base64(`${user}${value}\n`), [value])).toMatch(/^.{0,8}\[redacted\].{0,6}$/);
  });

  test("a long value is redacted from base64 that is wrapped", () => {
    const lines = base64(`${filler(108)}\n`).match(/.{1,76}/g);
    expect(lines.map(lineRedactor([filler(108)]))).toEqual(["[redacted]", "[redacted]Cg=="]);
  });

  test("a value of several lines is redacted line by line", () => {
    const lines = ["first-secret-line", "second-secret-line"];
    expect(lines.map(lineRedactor([lines.join("\n")]))).toEqual(["[redacted]", "[redacted]"]);
  });

  test("values shorter than 8 characters are ignored, and overlapping ones leave nothing", () => {
    expect(redact("1234567 abcdefghijkl", ["1234567", "", "abcdefgh", "efghijkl"])).toBe(
      "1234567 [redacted]",
    );
  });

  test("no known value survives, whatever is around it", () => {
    const secret = fc.string({ unit: "grapheme", minLength: 12 });
    fc.assert(
      fc.property(fc.string(), secret, fc.string(), (before, known, after) => {
        expect(redact(before + known + after, [known])).not.toContain(known);
      }),
      { seed: 1 },
    );
  });
});

describe("private keys", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" }).trim();
  const encrypted = privateKey.export({
    type: "sec1",
    format: "pem",
    cipher: "aes-256-cbc",
    passphrase: "test",
  });
  const bodyIn = (text, key) =>
    key.split("\n").filter((line) => /^[\w+/=]+$/.test(line) && text.includes(line));

  test("a header is a finding, also inside a string", () => {
    expect(secretIn(header, [])).toBe("a private key");
    expect(secretIn(JSON.stringify({ key: pem }), [])).toBe("a private key");
  });

  test("a whole block becomes one mark, also inside JSON", () => {
    expect(redact(`a\n${pem}\nb`, [])).toBe("a\n[redacted]\nb");
    expect(redact(JSON.stringify({ key: pem }), [])).toBe('{"key":"[redacted]"}');
  });

  test.each([
    ["plain", (line) => line],
    ["after a time stamp", (line) => `2030-01-01T10:00:00Z web | ${line}\r`],
    ["as source code", (line) => `  "${line}\\n" +`],
    ["as a list of strings", (line) => `  "${line}",`],
  ])("a key's body is hidden in a stream, %s", (_, print) => {
    for (const key of [
      pem,
      encrypted,
      `${header}\n${filler(64)}\n${filler(12)}\n${header.replace("BEGIN", "END")}`,
    ]) {
      const output = [...key.split("\n").map(print), "done"].map(lineRedactor([])).join("\n");
      expect(bodyIn(output, key)).toEqual([]);
      expect(output).toMatch(/\ndone$/);
    }
  });

  test("a key that was cut off is hidden, and leaves JSON valid", () => {
    const cut = pem.split("\n").slice(0, 3).join("\n");
    const event = JSON.parse(redact(JSON.stringify({ first: cut, second: pem, after: "kept" }), []));
    expect(event).toEqual({
      first: "[redacted]\n[redacted]\n[redacted]",
      second: "[redacted]",
      after: "kept",
    });
  });

  test("a header alone does not hide the rest of a log", () => {
    const log = ["tests passed", "0a1b2c3d4e".repeat(4), "done"];
    expect([header, ...log].map(lineRedactor([]))).toEqual(["[redacted]", ...log]);
  });
});

test.each(["a", "eyJ-", "://a:", "sk-ant-", "\\"])("a token is found after 4 MB of %j", (piece) => {
  const line = `${header} ${piece.repeat(4_000_000 / piece.length)} @ ${github}`;
  expect(redact(line, ["some-known-value"]).endsWith(" @ [redacted]")).toBe(true);
});

test("a quoted AWS secret is found, and hidden without breaking its JSON", () => {
  const line = JSON.stringify({ text: `AWS_SECRET_ACCESS_KEY="${filler(40)}"` });
  expect(secretIn(line, [])).toBe("an AWS secret key");
  expect(JSON.parse(redact(line, [])).text).toBe('AWS_SECRET_ACCESS_KEY="[redacted]"');
});

test("a password is no placeholder for having 1234 in it", () => {
  expect(secretIn(`postgres://app:${"Zk81234qLm"}@db.corp.net/app`, [])).toBe("a password in a URL");
});
