import { expect, test } from "vitest";
import { deployedProject } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { cloneOf, verified } from "../support/receipts.ts";

const factory = sharedFactory({ env: { BEEVERFORGE_POLL_SECONDS: "1" } });
const PUSHED = "a person pushed to its branch too";

function push({ shop, branch }, message = "Pushed") {
  const clone = cloneOf(factory, shop.repo, "--branch", branch);
  clone.commit({ pushed: "" }, message);
  clone.git("push", "--quiet");
}

function squash({ shop, branch }, files = {}) {
  shop.repo.git("merge", "--squash", branch);
  shop.repo.commit(files, "Squashed");
}

const rebase = ({ shop, branch }) => shop.repo.git("cherry-pick", `main..${branch}`);
const moveBase = ({ shop }) => shop.repo.commit({ moved: "" }, "Moved");

/** The first answer only makes the job read the push. */
async function pushAndGate(at, message) {
  push(at, message);
  await at.card.answer("merge");
  await at.card.waitsOn("merge");
}

test.concurrent.for([
  ["a push that the factory squashes", "squash", (at) => pushAndGate(at), [], PUSHED],
  [
    "a push that names the card",
    "merge",
    (at) => pushAndGate(at, "Mine\n\nBeeverForge-Card: 1"),
    ["Mine"],
    PUSHED,
  ],
  ["a push that is squashed by hand", "squash", (at) => [push(at), squash(at)], ["Squashed"], PUSHED],
  ["a squash by hand on a newer base", "squash", (at) => [moveBase(at), squash(at)], ["Moved"], null],
  ["a rebase by hand on a newer base", "rebase", (at) => [moveBase(at), rebase(at)], ["Moved"], null],
  [
    "a rebase by hand that ends in a push",
    "rebase",
    (at) => [push(at), moveBase(at), rebase(at)],
    expect.arrayContaining(["Moved", "Pushed"]),
    PUSHED,
  ],
  [
    "a squash by hand with more in it",
    "squash",
    (at) => [moveBase(at), squash(at, { smuggled: "" })],
    ["Moved", "Squashed"],
    expect.stringContaining("landed with other changes"),
  ],
])("notes and receipt agree on %s", async ([, mergeMethod, act, subjects, remark], { expect }) => {
  const shop = await deployedProject(factory, 2, { merge_policy: "human" });
  await factory.act("project.set", { name: shop.name, mergeMethod });
  const card = await shop.card();
  const { branch } = await card.waitsOn("merge");
  await act({ shop, card, branch });
  await card.answer("merge");
  const { releaseNotes } = await card.waitsOn("promote");
  expect(releaseNotes.commits.map(({ subject }) => subject)).toEqual(subjects);
  expect(releaseNotes.cards).toMatchObject([{ remark }]);

  await card.answer("approve");
  await card.ends("done");
  const { added, merges } = await verified(factory, shop, { release: "v1.0.1" });
  expect(added.withoutCard.toReversed()).toEqual(releaseNotes.commits.map(({ commit }) => commit));
  expect(merges).toMatchObject([{ changedByPerson: remark === PUSHED }]);
});
