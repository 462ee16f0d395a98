import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { commitTree, tagObject } from "../../adapters/git/commits.ts";
import { rebasedOnto } from "../../adapters/git/history.ts";
import { Mirror } from "../../adapters/git/mirror.ts";
import { readSigningKey } from "../../adapters/git/signing-key.ts";
import { scratchFolder } from "../support/boxes.ts";
import { createRepository } from "../support/repository.ts";
import { commitlint, newSshKey } from "../support/signing.ts";

const dir = scratchFolder();
const repo = createRepository(join(dir, "shop"), {});
const mirror = new Mirror(join(repo.path, ".git"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

test.each([
  "-t ed25519",
  "-t rsa -b 2048",
  "-t rsa -b 2048 -m PEM",
  "-t rsa -b 2048 -m PKCS8",
  "-t ecdsa -b 256 -m PKCS8",
  "-t ecdsa -b 384 -m PEM",
  "-t ecdsa -b 521",
])("git verifies the commits and tags of a key from ssh-keygen %s", async (options) => {
  const made = newSshKey(dir, ...options.split(" "));
  const by = { name: "Zoë Inc.", email: "zoe@example.test", key: await readSigningKey(made.privateKey) };
  expect(by.key.publicKey).toBe(made.publicKey);
  // An ECDSA signature's length depends on its first bits, which are random.
  for (const body of ["", "\n\nWith a body: ü", "\n\n\nand\n\nmore"]) {
    const commit = await commitTree(mirror.dir, "main", ["main"], `fix: sign${body}`, by);
    made.verify(repo, "commit", commit);
    expect(repo.git("log", "-1", "--format=%an, %cn", commit)).toBe("Zoë Inc., Zoë Inc.");
    made.verify(repo, "tag", await tagObject(mirror, { tag: "v1", commit }, `Release${body}`, by));
  }
});

const usual = newSshKey(dir);

test.each([
  ["Windows line breaks", (text) => text.replaceAll("\n", "\r\n")],
  ["spaces for line breaks", (text) => text.replaceAll("\n", " ")],
  ["no line breaks", (text) => text.replaceAll("\n", "")],
  ["the quotes and escapes of JSON", JSON.stringify],
  ["indentation", (text) => text.replace(/^/gm, "    ")],
  ["its public key behind it", (text) => text + usual.publicKey],
])("a key is read with %s", async (_, pasted) => {
  expect((await readSigningKey(pasted(usual.privateKey))).publicKey).toBe(usual.publicKey);
});

test("a key that cannot sign says why", async () => {
  const locked = (...options) => newSshKey(dir, "-N", "open sesame", "-a", "1", ...options).privateKey;
  const texts = [
    locked(),
    locked("-t", "ecdsa", "-m", "PEM"),
    locked("-t", "ecdsa", "-m", "PKCS8"),
    usual.publicKey,
    "-----BEGIN PGP PRIVATE KEY BLOCK-----",
    usual.privateKey.split("\n").toSpliced(3, 1).join("\n"),
    usual.file,
  ];
  expect(await Promise.all(texts.map(readSigningKey))).toEqual([
    ...Array(3).fill("passphrase"),
    "public",
    "pgp",
    "unreadable",
    "unreadable",
  ]);
});

test("a rebased card starts at its first commit, in old and new history, and not at an earlier squash", async () => {
  const start = repo.commit({}, "fix: a\n\nApproved by ada.\n\nBeeverForge-Card: 1");
  repo.commit({}, "Repair: b\n\nBeeverForge card 1, repair pass.");
  repo.commit({}, "fix: b\n\nBeeverForge-Card: 1");
  const commit = repo.commit({}, "fix: b\n\nBeeverForge-Card: 1");
  expect(await rebasedOnto(mirror, [{ id: 1, commit }], "--max-count=9")).toEqual(new Map([[commit, start]]));
  expect(commitlint(repo, start)).toContain("Repair: b");
});
