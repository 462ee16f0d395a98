import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** A key from ssh-keygen, in a new folder below `dir`. `options` are ssh-keygen's own. */
export function newSshKey(dir, ...options) {
  const file = join(mkdtempSync(join(dir, "key-")), "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", ...options, "-f", file]);
  const publicKey = readFileSync(`${file}.pub`, "utf8").trim();
  writeFileSync(`${file}.signers`, `* ${publicKey}\n`);
  return {
    file,
    publicKey,
    privateKey: readFileSync(file, "utf8"),
    /** Throws unless git finds this key's signature on each of these commits, or tags. */
    verify: (repo, kind, ...objects) =>
      repo.git("-c", `gpg.ssh.allowedSignersFile=${file}.signers`, `verify-${kind}`, ...objects),
  };
}

/** What commitlint, with its conventional rules, has against the commits after `from`. Empty if there is nothing. */
export function commitlint(repo, from, to = "main") {
  const rules = resolve("tests/node_modules/@commitlint/config-conventional/lib/index.js");
  const program = resolve("tests/node_modules/@commitlint/cli/cli.js");
  const args = [program, "--strict", "--extends", rules, "--from", from, "--to", to];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: repo.path, encoding: "utf8" });
  return status === 0 ? "" : `It ended with ${status}: ${stdout}${stderr}`;
}
