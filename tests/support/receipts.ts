import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCli } from "./cli.ts";
import { repositoryAt } from "./repository.ts";

export const statementOf = ({ payload }) => JSON.parse(Buffer.from(payload, "base64").toString());

/** A fresh clone, which has nothing that the repository's branches and tags do not reach. */
export function cloneOf(factory, repo, ...options) {
  const path = mkdtempSync(join(factory.dir, "clone-"));
  repo.git("clone", "--quiet", ...options, `file://${repo.path}`, path);
  return repositoryAt(path);
}

/** Runs `beeverforge verify` with no home and no factory's settings. An object is saved as JSON. */
export function verify(factory, receipt, key, folder, ...more) {
  const cwd = mkdtempSync(join(factory.dir, "verify-"));
  for (const [name, content] of Object.entries({ "receipt.json": receipt, "key.pem": key })) {
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(cwd, name), isRaw ? content : JSON.stringify(content));
  }
  return runCli(["verify", "receipt.json", "--key", "key.pem", "--repo", folder, ...more], { cwd });
}

/** Asks for a receipt, verifies it against a fresh clone, and gives its predicate with the story. */
export async function verified(factory, shop, of) {
  const envelope = await factory.act("receipt", { project: shop.name, ...of });
  const { publicKey } = await factory.act("receipt-key");
  const { code, stdout, stderr } = await verify(
    factory,
    envelope,
    publicKey,
    cloneOf(factory, shop.repo).path,
  );
  if (code !== 0) throw new Error(stderr);
  return { ...statementOf(envelope).predicate, story: stdout, envelope };
}
