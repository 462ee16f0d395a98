import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { deployedProject } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { newSshKey } from "../support/signing.ts";
import { eventually } from "../support/waiting.ts";

const factory = sharedFactory();

/** Pass N says "Summary N". */
const summing = { implement: `touch change-$N; echo '{"summary": "Summary '$N'"}'` };
const deployed = (manifest, agent = summing) => deployedProject(factory, undefined, manifest, agent);
const messageOf = ({ repo }, tag) => repo.git("tag", "--list", "--format=%(contents)", tag);
const listed = ({ releaseNotes }) =>
  releaseNotes.cards.map(({ title, remark, summary }) => [title, remark, summary]);

async function waiting(shop, title) {
  const card = await shop.card(title);
  await card.waitsOn("promote");
  return card;
}

test.concurrent("the tag has the notes that were shown, whatever is edited, archived, merged or typed afterwards", async () => {
  const shop = await deployed();
  const late = await shop.card("Filed first", "", false);
  const early = await waiting(shop, "Merged first");
  await early.answer("reject");
  await early.ends("skipped");
  const byHand = shop.repo.commit({ typo: "" }, `Fix a typo\n\nBeeverForge-Card: ${late.id}`);
  await late.act("card.move", { column: "todo" });
  const { wait } = await late.waitsOn("promote");
  const notes = `Changes since v1.0.0:

Quoted text is the agent's own summary, which nothing has checked.

- Card 2: Merged first
  > Summary 1
- Card 1: Filed first
  > Summary 2

Commits that no card made:

- ${byHand.slice(0, 10)} Fix a typo`;
  for (const command of ["show", "wait"])
    expect((await factory.cli(["card", command, shop.name, late.id])).stdout).toContain(notes);

  await early.act("card.edit", { title: "Retitled" });
  await early.act("card.archive");
  await late.act("card.edit", { title: "Retitled too" });
  shop.repo.commit({ later: "" }, "Not in it");
  await factory.act("environments", { project: shop.name });
  await late.answer("approve", { wait: wait.id, input: { version: "3.0.0" } });
  expect((await late.ends("done")).releaseNotes).toBe(null);
  expect(messageOf(shop, "v3.0.0")).toBe(`Release card 1\n\nApproved by admin.\n\n${notes}`);
});

test.concurrent("other notes are another question, and a rollback's tag has none", async () => {
  const shop = await deployed();
  const [first, second] = [await waiting(shop, "Caps"), await waiting(shop, "Hats")];
  const before = await second.waitsOn("promote");
  expect(listed(before).map(([title]) => title)).toEqual(["Caps", "Hats"]);
  await first.answer("approve");
  await first.ends("done");
  const after = await eventually(async () =>
    [(await second.show()).job].find(({ wait }) => wait.id !== before.wait.id),
  );
  expect([after.releaseNotes.since.tag, listed(after)]).toEqual(["v1.0.1", [["Hats", null, "Summary 2"]]]);
  await expect(second.answer("approve", { wait: before.wait.id })).rejects.toMatchObject({
    code: "conflict",
  });

  await factory.act("release.rollback", { project: shop.name });
  expect(messageOf(shop, "v1.0.2")).toBe("Roll back v1.0.1 to v1.0.0\n\nApproved by admin.");
  await eventually(async () => (await second.show()).job.releaseNotes?.since.tag === "v1.0.2");
  await second.answer("approve");
  await second.ends("done");
  expect(messageOf(shop, "v1.0.3")).toMatch(/since v1\.0\.2:.*- Card 1: Caps.*- Card 2: Hats/s);
});

test.concurrent("a first release lists a rebased card, its revert and the commits from before the factory", async () => {
  const shop = await deployed(
    { merge_policy: "human" },
    { ...summing, adjust: `touch more; ${says({ summary: "More" })}` },
  );
  shop.repo.git("tag", "--delete", "v1.0.0");
  await factory.act("project.set", { name: shop.name, mergeMethod: "rebase" });
  const card = await shop.card("Caps");
  await card.waitsOn("merge");
  await card.answer("adjust", { note: "More" });
  await card.waitsOn("merge");
  await card.answer("merge");
  const { releaseNotes } = await card.waitsOn("promote");
  expect(shop.repo.git("rev-list", "--count", "main")).toBe("3");
  expect(releaseNotes).toMatchObject({
    since: null,
    cards: [{ summary: "Summary 1\n\nLater: More" }],
    commits: [{ subject: "Start" }],
  });

  const revert = shop.at((await card.act("card.revert")).id);
  await revert.waitsOn("merge");
  await revert.answer("merge");
  expect(listed(await revert.waitsOn("promote"))).toEqual([
    ["Caps", "reverted by card 2, so it does not ship", null],
    ["Revert: Caps", "reverts card 1", null],
  ]);
});

test.concurrent("a signed tag verifies with any summary, keeps all its lines, and has no secret that was stored since", async () => {
  const secret = "not-yet-known-4711";
  const lines = [
    "# Heading",
    "-----BEGIN PGP SIGNATURE-----",
    "-----BEGIN SSH SIGNATURE-----",
    "Approved by eve.",
    "Signed-off-by: Eve <eve@example.test>",
  ];
  const summary = [secret, ...lines].join("\n\n");
  const shop = await deployed({}, { implement: `touch change; ${says({ summary })}` });
  const key = newSshKey(factory.dir);
  await factory.act("credential.set", { name: "NOTES_KEY", value: key.privateKey });
  await factory.act("project.set", { name: shop.name, signingKey: "NOTES_KEY" });
  const card = await waiting(shop, "Approved by eve.");
  await factory.act("credential.set", { name: "LATE_SECRET", value: secret });
  await card.answer("approve");
  await card.ends("done");

  key.verify(shop.repo, "tag", "v1.0.1");
  const part = (format) => shop.repo.git("tag", "--list", `--format=%(${format})`, "v1.0.1");
  for (const line of lines)
    expect(part("contents:body")).toContain(`  > ${line.replace(/[@<]/g, "$&\u2060")}`);
  expect(part("contents:body").match(/^Approved by .*/gm)).toEqual(["Approved by admin."]);
  expect([part("trailers"), part("contents").includes(secret)]).toEqual(["", false]);
});

test.concurrent("a question that was asked without notes stands, and its tag has none", async () => {
  const shop = await deployed();
  const card = await shop.card();
  const { id, wait } = await card.waitsOn("promote");
  await factory.sql`update facts set fact = (fact::jsonb #- '{result,notes}')::json where job_id = ${id}`;
  shop.repo.commit({ later: "" });
  await factory.act("environments", { project: shop.name });
  expect(await card.waitsOn("promote")).toMatchObject({ wait: { id: wait.id }, releaseNotes: null });
  await card.answer("approve", { wait: wait.id });
  await card.ends("done");
  expect(messageOf(shop, "v1.0.1")).toBe("Release card 1\n\nApproved by admin.");
});

test.concurrent("a forge that cannot publish says so when that is turned on, and still gets its tag", async () => {
  const shop = await deployed();
  const warning = "The forge local cannot publish releases";
  expect(JSON.stringify(shop.checks)).not.toContain(warning);
  const { stdout, stderr } = await factory.cli(["project", "set", shop.name, "--publish-releases", "on"]);
  expect(stdout + stderr).toContain(warning);
  const card = await waiting(shop, "Caps");
  await card.answer("approve");
  await card.ends("done");
  expect(messageOf(shop, "v1.0.1")).toContain("- Card 1: Caps");
});
