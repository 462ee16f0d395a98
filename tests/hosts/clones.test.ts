import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { component } from "../support/components.ts";
import { addVerifiedKey, giveServerKey } from "../support/gitea/signing.ts";
import { onHost } from "../support/hosts.ts";
import { commitInLfs, link, oidOf, pointerOf } from "../support/linked.ts";
import { startProxy } from "../support/proxy.ts";
import { newSshKey } from "../support/signing.ts";

/** Pushes main as its owner, with its Git LFS objects. */
function push({ url, tokens }, { clone, slug }) {
  // git-lfs would send a header for every address on top of the one that Gitea tells it to send.
  clone.git("config", "--unset-all", "http.extraHeader");
  const origin = `${url.replace("//", `//owner:${tokens.owner}@`)}/${slug}.git`;
  clone.git("remote", "set-url", "origin", origin);
  clone.git("config", "lfs.url", `${origin}/info/lfs`);
  clone.git("lfs", "push", "origin", "main");
  clone.git("push", "--quiet", "--tags", "origin", "main");
}

onHost("gitea", "submodules and Git LFS", (world) => {
  test.runIf(component("git-lfs"))(
    "a card merges under required signatures with a submodule and an LFS file in its change",
    async () => {
      const { host, factory, proxy } = world;
      const elsewhere = await startProxy(host.url);
      onTestFinished(() => elsewhere.stop());
      const serverKey = await giveServerKey(host);
      const key = newSshKey(factory.dir);
      await factory.act("credential.set", { name: "SIGNING_KEY", value: key.privateKey });
      await addVerifiedKey(host, "factory", key);

      // This one is public and on another host, and so is its Git LFS server.
      const open = await host.repository("open", {
        ".lfsconfig": `[lfs]\nurl = ${elsewhere.url}/owner/open.git/info/lfs\n`,
      });
      commitInLfs(open.clone, "*.bin", { "o.bin": "public\n" });
      const lib = await host.repository("lib", { "l.txt": "one\n" });
      commitInLfs(lib.clone, "*.bin", { "l.bin": "private\n" });
      const first = link(lib.clone, "open", `${elsewhere.url}/owner/open.git`, open.clone.tip());
      const second = lib.clone.commit({ "l.txt": "two\n" });
      for (const repo of [open, lib]) push(host, repo);
      await open.call("PATCH", "", { private: false });
      // This address is on the project's host, which sends its callers on.
      const moved = {
        status: 301,
        headers: { location: `${elsewhere.url}/owner/open.git/info/refs?service=git-upload-pack` },
      };
      proxy.spoil(/owner\/renamed/, moved, Infinity);

      const model = randomBytes(3000).toString("hex");
      const reading = "cat lib/l.bin lib/open/o.bin renamed/o.bin old.bin";
      const shop = await world.project({
        manifest: {
          setup: ["git submodule update --init --recursive"],
          validate: {
            test: `test "$(${reading} | xargs)" = "private public public old"; ! grep -rs git-lfs.github *.bin`,
          },
        },
        agent: {
          implement: `git -C lib fetch; git -C lib checkout -q origin/main; echo ${model} >model.bin
            grep -rlF -e ${host.tokens.factory} -e ${btoa(`${host.tokens.factory}:x-oauth-basic`)} . "$HOME" >"$DIR/tokens" || :`,
        },
        settings: { author: "Shop Bot <factory@example.test>", signingKey: "SIGNING_KEY" },
      });
      const { repo } = shop;
      commitInLfs(repo.clone, "*.bin", { "old.bin": "old\n" });
      link(repo.clone, "lib", `${proxy.url.replace("http://", "ssh://git@")}/owner/lib.git`, first);
      link(repo.clone, "renamed", "../renamed.git", open.clone.tip());
      push(host, repo);
      await repo.call("POST", "/branch_protections", { rule_name: "main", require_signed_commits: true });

      await lib.call("DELETE", "/collaborators/factory");
      const card = await shop.card();
      expect((await card.waitsOn("error")).wait.message).toMatch(
        /submodule lib could not be fetched.*token read that/s,
      );
      expect(shop.agent.launches()).toEqual([]);
      await lib.call("PUT", "/collaborators/factory", { permission: "read" });
      await card.answer("resume");
      const { head } = await card.waitsOn("merge");
      await card.answer("merge");
      await card.ends("done");

      const clone = shop.fetched();
      serverKey.verify(clone, "commit", "main");
      expect((await repo.call("GET", `/git/commits/${head}`)).commit.verification.verified).toBe(true);
      expect(clone.git("rev-parse", "main:lib")).toBe(second);
      expect([clone.show("model.bin"), oidOf(clone.onDisk("model.bin"))]).toEqual([
        pointerOf(`${model}\n`),
        oidOf(`${model}\n`),
      ]);
      expect(readFileSync(join(shop.agent.dir, "tokens"), "utf8")).toBe("");
      expect(elsewhere.requests(/upload-pack/)).not.toEqual([]);
      expect(elsewhere.requests(/objects\/batch/)).not.toEqual([]);
      expect(elsewhere.requests(/./).filter(({ authorization }) => authorization)).toEqual([]);
    },
  );
});
