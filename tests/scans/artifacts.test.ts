import { randomBytes } from "node:crypto";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { ByteReader } from "../../adapters/byte-reader.ts";
import { limits } from "../../core/contracts/limits.ts";
import { Choice } from "../../core/policy/artifacts/choice.ts";
import { runsToDrop } from "../../core/policy/artifacts/room.ts";
import { readFiles, readListing } from "../../functions/artifacts/fetch.ts";
import { SecretScreen } from "../../functions/artifacts/screen.ts";
import { png } from "../support/images.ts";

const MB = 1024 ** 2;
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

describe("the search for secrets in an artifact", () => {
  const secret = "k3y&<of>/the-gäte";
  const clean = (data, { name = "file", strict = true } = {}) =>
    new SecretScreen([secret], strict).clean(name, Buffer.isBuffer(data) ? data : Buffer.from(data));
  const page = `${"Some words. ".repeat(50)}${secret}${" More words.".repeat(50)}`;

  /** One member, laid out as in PKWARE's APPNOTE, with its sizes left for later as a streaming writer does. */
  function zip(content, { method = 8, flags = 8 } = {}) {
    const header = Buffer.alloc(30);
    header.write("PK\x03\x04\x14");
    header.writeUInt16LE(flags, 6);
    header.writeUInt16LE(method, 8);
    header.writeUInt16LE(1, 26);
    return bytes(header, "a", method === 8 ? deflateRawSync(content) : content, "PK\x07\x08");
  }

  test.each([
    ["as it is", secret],
    ["in base64", Buffer.from(secret).toString("base64")],
    ["in a URL", encodeURIComponent(secret)],
    ["in JSON", secret.replace("ä", "\\u00e4")],
  ])("redacts it in text, %s", async (_, form) => {
    expect(String(await clean(`\ufeffbefore\r\n${form} after`))).toBe("\ufeffbefore\r\n[redacted] after");
  });

  test.each([
    ["binary data", bytes([0, 255], secret)],
    ["UTF-16", Buffer.from(page, "utf16le")],
    ["UTF-16, big-endian", Buffer.from(page, "utf16le").swap16()],
    ["Latin-1", Buffer.from(page, "latin1")],
    ["HTML's entities", secret.replace("&", "&amp;").replace("<", "&#60;").replace(">", "&#x3E;")],
    ["a terminal's colours", secret.replace("of", "\x1b[1mof\x1b[0m")],
    [
      "wrapped base64",
      Buffer.from(`${"a".repeat(50)}${secret}`)
        .toString("base64")
        .replace(/.{76}/, "$&\n"),
    ],
    ["the seam of two windows", bytes(Buffer.alloc(MB - 5, 255), secret)],
    ["a zip file", bytes(zip("nothing"), zip(page))],
    ["a zip file that was cut off", zip(`${page}${randomBytes(9000).toString("hex")}`).subarray(0, 4000)],
    ["a zip file in a gzipped tar file", gzipSync(bytes(Buffer.alloc(512), zip(page)))],
    ["the second member of a gzip file", bytes(gzipSync("nothing"), gzipSync(page))],
    [
      "a zip file in an HTML report",
      `<script>"data:application/zip;base64,${zip(page).toString("base64")}"</script>`,
    ],
    ["a PDF's stream", bytes("%PDF-1.7\nstream\n", deflateSync(page), "\nendstream")],
  ])("keeps no file that has it in %s", async (_, data) => {
    expect(await clean(data, { strict: false })).toBe("secret");
  });

  test("knows Brotli by its name", async () => {
    expect(await clean(brotliCompressSync(page), { name: "app.js.br" })).toBe("secret");
  });

  test.each([
    ["an encrypted zip file", () => zip("x", { flags: 1 })],
    ["a zip file with LZMA", () => zip("x", { method: 14 })],
    ["xz", () => Buffer.from("fd377a585a0000", "hex")],
    ["Zstandard in a zip file", () => zip(Buffer.from("28b52ffd00", "hex"), { method: 0 })],
    ["a bomb", () => gzipSync(Buffer.alloc(limits.archiveMemberBytes + 1), { level: 1 })],
    ["a file of nothing but signatures", () => Buffer.alloc(4 * MB, "1f8b08", "hex")],
    ["five archives in one another", () => [1, 2, 3, 4, 5].reduce((data) => gzipSync(data), "x")],
  ])("keeps %s only from a box without credentials", async (_, make) => {
    const data = make();
    expect(await clean(data)).toBe("unsearchable");
    expect(await clean(data, { strict: false })).toBe(data);
  });

  test.each([
    ["a picture", png(40, 30)],
    ["an archive", bytes(zip("nothing"), zip(gzipSync("more")))],
    ["a text that begins as bzip2 does", Buffer.from("BZh is no archive")],
    ["an empty file", Buffer.alloc(0)],
  ])("leaves %s without one as it is", async (_, data) => {
    expect(await clean(data)).toEqual(data);
  });
});

describe("what a box prints in place of its files", () => {
  const readerOf = (chunks) =>
    new ByteReader(
      (async function* () {
        for (const chunk of chunks) yield Buffer.from(chunk);
      })(),
    );
  const status = (path, { size = 1, time = "2030" } = {}) => `81a4|1|${time}|-|7|${size}|${time}|./${path}\n`;
  const start = `S${status(".git/mark", { time: "2029" })}\0`;
  const reasons = (choice) => Object.fromEntries(choice.leftOut.map(({ why, count }) => [why, count]));

  test("cannot name a path outside the workspace or the patterns, or one twice", async () => {
    const choice = new Choice(["out"], []);
    const paths = ["out/../../x", "/out/x", "out/./x", "out/.GIT/config", "src/app.js", "out/a", "out/a"];
    const listing = `${start}F${paths.map((path) => status(path)).join("")}${status("out/b", { size: -1 })}junk\0E\0`;
    expect(await readListing(readerOf(listing), choice, MB)).toBeNull();
    expect(choice.chosen(MB, true).map(({ path }) => path)).toEqual(["out/a"]);
    expect(reasons(choice)).toEqual({ "Outside the workspace": 3, "Git's own folder is not read": 1 });
  });

  test.each([
    ["records", `F${status("out/a")}\0`],
    ["one record", "F".repeat(1000)],
  ])("is not read for ever, if it is %s without end", async (_, chunk) => {
    function* endless() {
      yield start;
      for (;;) yield chunk;
    }
    expect(await readListing(readerOf(endless()), new Choice(["out"], []), 10_000)).toContain("too long");
  });

  test("gives no file the bytes of another", async () => {
    const files = ["a", "b", "c", "d"].map((path) => ({ path, size: 2 }));
    const read = [];
    for await (const [{ path }, data] of readFiles(readerOf("+aa\0end\0-+c\0end\0+dd\0end\0"), files))
      read.push([path, data && String(data)]);
    expect(Object.fromEntries(read)).toEqual({ a: "aa", b: null, c: null, d: null });
  });
});

test("a full job loses the files of green runs first, and never those of its newest", () => {
  const run = (key, commit, passed, files = [{ size: limits.jobArtifactBytes / 4 }]) => ({
    key,
    commit,
    passed,
    files,
  });
  const runs = [run(1, "old", false), run(2, "old", true), run(3, "old", false), run(4, "head", true)];
  expect(runsToDrop(runs, "head")).toEqual([]);
  expect(runsToDrop([...runs, run(5, "base", true), run(6, "base", true)], "head")).toEqual([2, 5]);
  expect(runsToDrop([...runs, run(5, "head", true), run(6, "head", true)], "head")).toEqual([2, 1]);
  const many = Array(limits.jobArtifacts / 2).fill({ size: 0 });
  expect(
    runsToDrop(
      [1, 2, 3].map((key) => run(key, "head", true, many)),
      "head",
    ),
  ).toEqual([1]);
});
