import { execFileSync } from "node:child_process";
import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toSignedEntity, Verifier } from "@sigstore/verify";
import { beforeAll, describe, expect, test } from "vitest";
import { withSignature } from "../../adapters/dsse.ts";
import { deployedProject } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { cloneOf, statementOf, verify } from "../support/receipts.ts";
import { createRepository, MANIFEST } from "../support/repository.ts";

const factory = sharedFactory();
const stranger = generateKeyPairSync("ed25519");
const pemOf = (key) => key.export({ type: "spki", format: "pem" });
const base64 = (statement) => Buffer.from(JSON.stringify(statement)).toString("base64");
let [shop, key, release, merge, clone] = [];

beforeAll(async () => {
  shop = await deployedProject(factory);
  shop.repo.git("config", "uploadpack.allowFilter", "true");
  shop.repo.commit({ hotfix: "" }, "Hotfix");
  const card = await shop.card();
  await card.waitsOn("promote");
  await card.answer("approve");
  await card.ends("done");
  shop.repo.commit({ [MANIFEST]: `${shop.repo.onDisk(MANIFEST)}# Later\n` });
  release = (await factory.cli(["receipt", shop.name, "--release", "v1.0.1"])).json();
  merge = (await factory.cli(["receipt", shop.name, card.id])).json();
  key = (await factory.cli(["receipt-key"])).stdout;
  clone = cloneOf(factory, shop.repo).path;
  await factory.halt();
});

/** What `verify` says in failing. It tells no story then. */
async function reason(receipt, publicKey = key, folder = clone) {
  const { code, stdout, stderr } = await verify(factory, receipt, publicKey, folder);
  expect([code, stdout]).toEqual([1, ""]);
  return stderr;
}

function altered(envelope, change) {
  const statement = statementOf(envelope);
  change(statement.predicate);
  return { ...envelope, payload: base64(statement) };
}

describe("other implementations", () => {
  test("openssl verifies the envelope, as the manual says, and refuses an altered one", () => {
    const cwd = mkdtempSync(join(factory.dir, "openssl-"));
    function check({ payload, payloadType, signatures }) {
      const body = Buffer.from(payload, "base64");
      writeFileSync(join(cwd, "key.pem"), key);
      writeFileSync(join(cwd, "sig"), Buffer.from(signatures[0].sig, "base64"));
      writeFileSync(
        join(cwd, "signed"),
        `DSSEv1 ${payloadType.length} ${payloadType} ${body.length} ${body}`,
      );
      const args = "pkeyutl -verify -pubin -inkey key.pem -rawin -in signed -sigfile sig".split(" ");
      return execFileSync("openssl", args, { cwd, encoding: "utf8", stdio: "pipe" });
    }
    for (const envelope of [release, merge]) expect(check(envelope)).toContain("Verified Successfully");
    expect(() => check(altered(release, (it) => (it.release.approvedBy = "nobody")))).toThrow();
  });

  test("Sigstore's DSSE verifier does the same", () => {
    const trusted = { publicKey: () => ({ publicKey: createPublicKey(key), validFor: () => true }) };
    function check({ payload, payloadType, signatures }) {
      const dsseEnvelope = {
        payloadType,
        payload: Buffer.from(payload, "base64"),
        signatures: signatures.map(({ keyid, sig }) => ({ keyid, sig: Buffer.from(sig, "base64") })),
      };
      const content = { $case: "publicKey", publicKey: { hint: signatures[0].keyid } };
      const bundle = {
        content: { $case: "dsseEnvelope", dsseEnvelope },
        verificationMaterial: { content, tlogEntries: [] },
      };
      return new Verifier(trusted, { tlogThreshold: 0 }).verify(toSignedEntity(bundle));
    }
    expect(pemOf(check(release).key)).toBe(key);
    expect(() => check(altered(release, (it) => (it.release.approvedBy = "nobody")))).toThrow("signature");
  });
});

describe("verify, with no factory running", () => {
  test("takes the receipt and the key as people save them, and a bare clone", async () => {
    const crlf = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    const json = JSON.stringify(release, null, 2);
    const urlSafe = (text) => Buffer.from(text, "base64").toString("base64url");
    const rsa = generateKeyPairSync("rsa", { modulusLength: 2048 }).publicKey;
    const forms = [
      [crlf(json), crlf(`Ours:\n${pemOf(rsa)}${pemOf(stranger.publicKey)}\n${key}`)],
      [Buffer.from(crlf(json), "utf16le"), Buffer.from(crlf(JSON.stringify({ publicKey: key })), "utf16le")],
      [
        {
          ...release,
          more: 1,
          payload: urlSafe(release.payload),
          signatures: [{ sig: urlSafe(release.signatures[0].sig) }],
        },
        key.replaceAll("\n", " "),
      ],
    ];
    const bare = cloneOf(factory, shop.repo, "--bare").path;
    for (const [receipt, publicKey] of forms)
      expect((await verify(factory, receipt, publicKey, bare, "--json")).json()).toMatchObject({
        verified: true,
        keyId: release.signatures[0].keyid,
        notes: [],
        statement: statementOf(release),
      });
  });

  test("says that an altered receipt was altered", async () => {
    const [{ keyid, sig }] = release.signatures;
    for (const receipt of [
      altered(release, (it) => (it.added.withoutCard = [])),
      { ...release, payload: `${release.payload}!` },
      { ...release, payloadType: "application/json" },
      { ...release, signatures: merge.signatures },
      { ...release, signatures: [] },
      { ...release, signatures: [{ keyid, sig: sig.slice(8) }] },
    ])
      expect(await reason(receipt)).toMatch(/^The receipt was altered/);
  });

  test("says which key a receipt needs, and shows no id that is none", async () => {
    const other = pemOf(stranger.publicKey);
    const [{ keyid, sig }] = release.signatures;
    expect(await reason(release, other)).toContain(
      `wrong key. The receipt says that it needs key ${keyid.slice(0, 16)}`,
    );
    expect(await reason({ ...release, signatures: [{ keyid: "\nVerified", sig }] }, other)).not.toContain(
      "Verified",
    );
    const secret = stranger.privateKey.export({ type: "pkcs8", format: "pem" });
    expect(await reason(release, secret)).toContain("holds a private key");
    expect(await reason(release, key.replace("MCow", ""))).toContain("Key 1 in key.pem is damaged");
  });

  test("tells a moved tag from a missing one, and from a missing commit", async () => {
    const changed = cloneOf(factory, shop.repo);
    changed.git("tag", "--force", "v1.0.0", "main~1");
    expect((await verify(factory, release, key, changed.path)).stdout).toContain(
      "The earlier tag v1.0.0 was at",
    );
    changed.git("tag", "--force", "--message", "Again", "v1.0.1", "main");
    expect(await reason(release, key, changed.path)).toMatch(/^The tag v1.0.1 was moved/);
    changed.git("tag", "--delete", "v1.0.1");
    changed.git("branch", "v1.0.1", "main~1");
    expect(await reason(release, key, changed.path)).toMatch(/^The tag v1.0.1 is missing/);
    const stale = cloneOf(factory, shop.repo, "--single-branch", "--branch", "v1.0.0").path;
    for (const receipt of [release, merge])
      expect(await reason(receipt, key, stale)).toMatch(/^Commit \w+ is missing/);
  });

  test("names a shallow clone, a partial one, another repository and a folder that is none", async () => {
    const folders = {
      "is a shallow clone": cloneOf(factory, shop.repo, "--depth=1").path,
      "is a partial clone": cloneOf(factory, shop.repo, "--filter=blob:none").path,
      "is another repository": createRepository(join(factory.dir, "other"), { other: "" }).path,
      "cannot be read as a git repository": join(factory.dir, "nowhere"),
    };
    for (const [words, folder] of Object.entries(folders))
      expect(await reason(release, key, folder)).toContain(words);
  });

  test("refuses a file that is no receipt", async () => {
    for (const file of [
      "",
      key,
      statementOf(release),
      JSON.stringify(release).slice(0, 500),
      Buffer.alloc(64),
    ])
      expect(await reason(file)).toMatch(/^receipt.json is not a receipt/);
  });

  test("refuses a well signed statement that the clone contradicts, and keeps a name on its line", async () => {
    const signed = (change) =>
      withSignature({ ...altered(release, change), signatures: [] }, stranger.privateKey);
    const other = pemOf(stranger.publicKey);
    const lies = {
      "does not account for commit": (it) => (it.added.withoutCard = []),
      "it lists 4 commits": (it) => it.added.withoutCard.push(it.previous.commit),
      "has another hash": (it) => (it.merges[0].git.manifest.sha256 = "0".repeat(64)),
      "has another tree": (it) => (it.merges[0].git.gated.tree = "0".repeat(40)),
      "not a receipt that this version can read": (it) => (it.release.commit = "--all"),
    };
    for (const [words, lie] of Object.entries(lies))
      expect(await reason(signed(lie), other)).toContain(words);
    const hostile = signed((it) => (it.release.approvedBy = "x\nAll is well\x1b[2K"));
    expect((await verify(factory, hostile, other, clone)).stdout).toContain(
      "x‹U+000A›All is well‹U+001B›[2K approved",
    );
  });
});
