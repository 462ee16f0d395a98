import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { readSecret } from "../../main/secrets.ts";
import { deployedProject } from "../support/deployer.ts";
import { startFactory } from "../support/factory.ts";
import { verified, verify } from "../support/receipts.ts";
import { eventually } from "../support/waiting.ts";

async function started() {
  const factory = await startFactory();
  onTestFinished(factory.stop);
  return factory;
}

test("receipts outlast a killed worker, a new key and a restore", async () => {
  const old = await started();
  const keys = await Promise.all([1, 2, 3].map(() => old.act("receipt-key")));
  const [first] = keys;
  expect(keys).toEqual([first, first, first]);
  expect(first.publicKey.trim()).not.toBe(readSecret(join(old.home, "secrets"), "factory/seal-public-key"));

  // No receipt can be stored meanwhile, and the job does not wait for one.
  await old.sql`alter table receipts add constraint closed check (false)`;
  const shop = await deployedProject(old);
  const card = await shop.card();
  await card.waitsOn("promote");
  await card.answer("approve");
  await card.ends("done");
  await old.kill("worker");
  await old.sql`alter table receipts drop constraint closed`;
  await old.sql`update work set due_at = now() where kind = 'issue_receipt'`;
  await eventually(async () => (await old.sql`select from receipts where final`).length === 2);
  const wanted = { project: shop.name, release: "v1.0.1" };
  const before = await old.act("receipt", wanted);

  expect((await old.cli(["receipt-key", "--new"])).stderr).toContain("The key was not replaced");
  const second = (await old.cli(["receipt-key", "--new", "--yes", "--json"])).json();
  expect(second.keyId).not.toBe(first.keyId);
  expect(await old.act("receipt-key.new", { replaces: first.keyId })).toEqual(second);
  expect(await old.sql`select name from receipt_keys where encrypted is not null`).toEqual([
    { name: second.keyId },
  ]);

  const file = join(old.dir, "factory.backup");
  await old.cli(["backup", file]);
  await old.halt();
  expect(gunzipSync(readFileSync(file)).toString() + old.output).not.toContain("PRIVATE KEY");
  const fresh = await started();
  await fresh.halt();
  expect((await fresh.cli(["restore", file])).stderr).toBe("");
  await fresh.start();
  expect(await fresh.act("receipt-key", { all: true })).toEqual({ ...second, earlier: [first] });

  const outcome = async (receipt, key) => (await verify(fresh, receipt, key, shop.repo.path)).stderr;
  expect(await outcome(before, second.publicKey)).toContain(`needs key ${first.keyId.slice(0, 16)}`);
  expect(await outcome(before, (await fresh.cli(["receipt-key", "--all"])).stdout)).toBe("");
  const { envelope: after } = await verified(fresh, shop, wanted);
  expect(after.payload).toBe(before.payload);
  expect(await outcome(after, first.publicKey)).toBe("");

  // As if the installation's secrets were lost.
  await fresh.sql`update receipt_keys set encrypted = 'AAAA' where encrypted is not null`;
  await fresh.sql`delete from receipts`;
  await expect(fresh.act("receipt", wanted)).rejects.toThrow("stored under another encryption key");
  await fresh.act("receipt-key.new");
  expect((await verified(fresh, shop, wanted)).story).toContain("Verified");
});
