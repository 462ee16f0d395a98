import { expect, test } from "vitest";
import { addVerifiedKey, giveServerKey } from "../support/gitea/signing.ts";
import { onHost } from "../support/hosts.ts";
import { commitlint, newSshKey } from "../support/signing.ts";

const auto = { merge_policy: "auto" };
const signing = { author: "Shop Bot <factory@example.test>", signOff: true, signingKey: "SIGNING_KEY" };

async function storedKey({ factory }) {
  const key = newSshKey(factory.dir);
  await factory.act("credential.set", { name: "SIGNING_KEY", value: key.privateKey });
  return key;
}

/** Saves settings, and gives the checks of commits that `doctor` would show too. */
async function checksWith({ factory }, { name }, settings = {}) {
  const { checks } = await factory.act("project.set", { name, ...settings });
  return checks.filter((check) => ["signatures", "commit rules"].includes(check.name));
}

const check = (status, message, remedy = "") =>
  expect.objectContaining({
    status,
    message: expect.stringContaining(message),
    ...(remedy && { remedy: expect.stringContaining(remedy) }),
  });

onHost("gitea", "required signatures", (world) => {
  test("each thing that Gitea lacks is named, and then the card merges", async () => {
    const shop = await world.project({ manifest: auto, settings: { branchPattern: "fix/{issue}-{slug}" } });
    const { repo } = shop;
    const start = repo.clone.tip();
    await repo.call("PUT", "/collaborators/factory", { permission: "admin" });
    await repo.call("POST", "/branch_protections", { rule_name: "ma*", require_signed_commits: true });
    expect(await checksWith(world, shop)).toEqual([check("failed", "no signing key", "--signing-key")]);
    const held = await shop.card();
    expect((await held.waitsOn("error")).wait.message).toContain("requires signed commits on main");
    await held.answer("skip");
    await held.ends("skipped");

    const key = await storedKey(world);
    expect(await checksWith(world, shop, signing)).toEqual([check("failed", "no key of its own", "app.ini")]);
    expect(shop.agent.launches()).toEqual([]);
    const serverKey = await giveServerKey(world.host);
    expect(await checksWith(world, shop)).toEqual([check("ok", "requires signed commits")]);
    const card = shop.at(
      await repo.openIssue({ title: "fix(http): add a timeout", labels: ["beeverforge"] }, "member"),
    );
    const { wait, branch, head } = await card.waitsOn("forge");
    expect([branch, wait.message]).toEqual([
      `fix/${card.id}-add-a-timeout`,
      expect.stringContaining("choose Verify"),
    ]);

    await addVerifiedKey(world.host, "factory", key);
    expect((await repo.call("GET", `/git/commits/${head}`)).commit.verification.verified).toBe(true);
    await card.answer("resume");
    await card.ends("done");
    const clone = shop.fetched();
    serverKey.verify(clone, "commit", "main");
    const message = clone.git("log", "-1", "--format=%B");
    expect(message).toContain("Co-authored-by: member <member@");
    expect(message).toContain(`Signed-off-by: ${signing.author}`);
    expect(commitlint(clone, start)).toBe("");

    // A token without an admin's rights cannot read the protection.
    await repo.call("PUT", "/collaborators/factory", { permission: "write" });
    expect(await checksWith(world, shop, { signingKey: null })).toEqual([check("warning", "may require")]);
  });
});

onHost("github", "rules for commits", (world) => {
  test("required signatures hold a job before its first pass, until there is a key", async () => {
    const shop = await world.project({ manifest: auto });
    await shop.repo.protect({ signatures: true });
    expect(await checksWith(world, shop)).toEqual([
      check("failed", "signed commits on main", "--signing-key"),
    ]);
    await shop.repo.protect();
    expect(await checksWith(world, shop)).toEqual([]);

    await shop.repo.rules([{ type: "required_signatures" }], { everyBranch: true });
    const card = await shop.card();
    expect((await card.waitsOn("error")).wait.message).toContain("has no signing key");
    expect(shop.agent.launches()).toEqual([]);
    const key = await storedKey(world);
    expect(await checksWith(world, shop, { ...signing, mergeMethod: "rebase" })).toEqual([
      check("failed", "cannot sign a rebase", "--merge-method squash"),
    ]);
    expect(await checksWith(world, shop, { mergeMethod: "merge" })).toEqual([
      check("ok", "has a signing key"),
    ]);
    await card.answer("resume");
    await card.ends("done");
    key.verify(shop.fetched(), "commit", "main^2");
  });

  test("patterns for addresses, branches and sign-offs each name their setting", async () => {
    const shop = await world.project();
    const rules = [
      {
        type: "commit_author_email_pattern",
        parameters: { operator: "ends_with", pattern: "@example.test" },
      },
      { type: "branch_name_pattern", parameters: { operator: "regex", pattern: "^(main$|fix/)" } },
      { type: "commit_message_pattern", parameters: { operator: "contains", pattern: "Signed-off-by" } },
      {
        type: "committer_email_pattern",
        parameters: { operator: "contains", pattern: "gmail", negate: true },
      },
    ];
    await shop.repo.rules(rules);
    expect((await checksWith(world, shop)).map(({ status }) => status)).toEqual(["warning", "warning"]);
    await shop.repo.rules(rules, { everyBranch: true });
    expect(await checksWith(world, shop)).toEqual([
      check("failed", "beeverforge@localhost", "--author"),
      check("failed", "the branch beeverforge/", "--branch-pattern"),
      check("failed", "without a sign-off", "--sign-off on"),
    ]);
    const fitting = { author: signing.author, signOff: true, branchPattern: "fix/{card}" };
    expect(await checksWith(world, shop, fitting)).toEqual([]);
  });
});
