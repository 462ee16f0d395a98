import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../core/contracts/refusal.ts";
import { decodeText } from "../../core/formats/decoding.ts";
import { inert, storable } from "../../core/formats/text.ts";

const text = "“café” €5";

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${text}`)],
  ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from("\x93caf\xe9\x94 \x805", "latin1")],
])("%s is decoded", (_, bytes) => {
  expect(decodeText(bytes)).toBe(text);
});

test.each([
  ["an image", Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1")],
  ["UTF-16 without a BOM", Buffer.from("text", "utf16le")],
  ["control codes", Buffer.from([1, 2, 3, 4, 200, 5])],
])("%s is refused as binary", (_, bytes) => {
  expect(() => decodeText(bytes)).toThrow(Refusal);
});

test("only NUL and lone surrogates are replaced for storage", () => {
  expect(storable("a\0b\ud800c\udc00🦫")).toBe("a\ufffdb\ufffdc\ufffd🦫");
});

test.each([
  ["\x1b[1;31mred\x1b[0m\x1b[2J\x9b1A", "red"],
  ["\x1b]8;;https://example.com\x07link\x1b]8;;\x1b\\", "link"],
  ["\x1b]0;never ended\nnext", "0;never ended\nnext"],
  ["\x1b(B\x1bca\x08\x07\x7f\0", "a"],
  ["a\r\nb\rc\td", "a\nb\nc\td"],
  ["\u202egpj.exe\u2066\u2069", "gpj.exe"],
  ["שלום 👩‍💻", "שלום 👩‍💻"],
])("%j is made inert as %j", (typed, shown) => {
  expect(inert(typed)).toBe(shown);
});

test("inert text has no control character but newline and tab", () => {
  const unit = fc.constantFrom(..."\x1b\x9b\x9d\x07\r\n\t[]\\0;ma\u202e");
  fc.assert(
    fc.property(
      fc.string({ unit, size: "medium" }),
      (typed) => !/(?![\n\t])[\p{Cc}\u202e]/u.test(inert(typed)),
    ),
    { seed: 1 },
  );
});
