import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { deployedProject } from "../support/deployer.ts";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

// The account of what was shown is kept from the questions' own words, and what is delivered is read from git alone.
// SEED and RUNS give other and more runs.

const moves = [
  ...["merge", "merge", "merge", "approve", "approve", "approveTyped", "approveStale", "approveTwo"],
  ...["reject", "rollback", "rollback", "revert", "revertByHand", "tagByHand"],
];
const step = fc.tuple(fc.constantFrom(...moves), fc.nat(99));
const seed = Number(process.env.SEED ?? 20_261_230);
const runs = fc.sample(fc.noBias(fc.array(step, { minLength: 20, maxLength: 20 })), {
  seed,
  numRuns: Number(process.env.RUNS ?? 2),
});

const pick = (list, choice) => list.at(choice % list.length);

/** Every run ends like this: of two cards that wait the first is approved, and then the second one's old question. */
const ending = [["merge"], ["merge"], ["approve", -2], ["approveStale", -2]];
const reached = new Set();

/** A team's handle on one project. Each move does nothing where it has nothing to act on. */
function team(factory, shop) {
  const { repo, name: project } = shop;
  const allowed = new Map([["v1.0.0", repo.tip()]]);
  const seen = [];
  /** For each card that was asked for: its file, and the commits that add, remove, add… it. */
  const chains = [];
  const cards = () => factory.act("card.list", { project });
  const asking = async () => (await cards()).filter(({ job }) => job?.wait?.cause === "promote");
  const latest = () => repo.git("tag", "--list", "--sort=-v:refname").split("\n")[0];
  const major = () => `${Number.parseInt(latest().slice(1), 10) + 1}.0.0`;
  const has = (tip, commit) => repo.git("rev-list", tip).includes(commit);

  async function approve({ id, job: { wait } }, version) {
    const [, commit, proposed] = /^Release (\w+) to prod as (\S+)\?$/m.exec(wait.message);
    const before = latest();
    const refusal = await shop
      .at(id)
      .answer("approve", { wait: wait.id, input: { version } })
      .then(
        () => null,
        (error) => error,
      );
    if (refusal) {
      expect(refusal.code).toBe("conflict");
      reached.add("refused");
      return;
    }
    const tag = version ? `v${version}` : proposed;
    allowed.set(`${tag} ${commit}`, { message: wait.message, before });
  }

  async function land(card) {
    const { head } = await eventually(async () => [(await card.show()).job].find((job) => job?.merged));
    return { card: card.id, commit: head };
  }

  const actions = {
    async merge() {
      const link = await land(await shop.card(`Change ${chains.length + 1}`));
      chains.push({ file: `change-${chains.length + 1}`, links: [link] });
    },
    async approve(choice, version) {
      const card = pick(await asking(), choice);
      if (card) await approve(card, version);
    },
    approveTyped: (choice) => actions.approve(choice, choice % 3 ? major() : "0.5.0"),
    approveStale: (choice) => seen.length > 0 && approve(pick(seen, choice)),
    approveTwo: async () => Promise.all((await asking()).slice(-2).map((card) => approve(card))),
    async reject(choice) {
      const card = pick(await asking(), choice);
      if (card) await shop.at(card.id).answer("reject");
    },
    async rollback(choice) {
      const { rollback: offer, latestRelease } = await factory.act("environments", { project });
      if (!offer) return;
      const { tag: to, commit } = pick(offer.targets, choice);
      allowed.set(`v${offer.version} ${commit.slice(0, 10)}`, null);
      await factory.act("release.rollback", { project, from: latestRelease.tag, to, version: offer.version });
    },
    async revert(choice) {
      const { links } = pick(chains, choice) ?? {};
      const card = links?.at(-1).card;
      if (card) links.push(await land(shop.at((await shop.at(card).act("card.revert")).id)));
    },
    revertByHand(choice) {
      const { links } = pick(chains, choice) ?? {};
      if (!links) return;
      repo.git("revert", "--no-edit", "-m", "1", links.at(-1).commit);
      if (choice % 2) repo.git("commit", "--amend", "--message", "revert: take it out");
      links.push({ card: null, commit: repo.tip() });
    },
    tagByHand() {
      const tag = `v${major()}`;
      repo.git("tag", tag);
      allowed.set(tag, repo.tip());
    },
  };

  async function settle() {
    const atRest = async () => (await cards()).every(({ job }) => job?.outcome || job?.wait);
    await eventually(atRest);
    await factory.act("environments", { project });
    await eventually(atRest);
    await factory.act("environments", { project });
    seen.push(...(await asking()));
  }

  /** Whether a tip has this link of a chain, and nothing there undoes it. */
  const runsIn = (tip, { links }, index) =>
    has(tip, links[index].commit) &&
    links.slice(index + 1).filter(({ commit }) => has(tip, commit)).length % 2 === 0;

  function checkTags() {
    for (const tag of repo.tags()) {
      const commit = repo.tip(tag);
      if (allowed.get(tag) === commit) continue;
      expect([...allowed.keys()], tag).toContain(`${tag} ${commit.slice(0, 10)}`);
      const { message, before } = allowed.get(`${tag} ${commit.slice(0, 10)}`) ?? {};
      reached.add(message ? "release" : "rollback");
      const earlier = repo.git("tag", "--list", "--sort=v:refname").split("\n");
      const shippedBefore = ({ commit }) =>
        earlier.slice(0, earlier.indexOf(before)).some((it) => has(it, commit));
      for (const chain of message ? chains : []) {
        const [first] = chain.links;
        if (!runsIn(commit, chain, 0) || has(before, first.commit) || !shippedBefore(first)) continue;
        expect(message).toMatch(new RegExp(`^(#${first.card} Change \\d+|This card) was rolled back`, "m"));
        reached.add("warned");
      }
    }
  }

  async function checkCards() {
    const all = await cards();
    const tip = latest();
    for (const chain of chains) {
      expect(repo.show(chain.file, tip) !== null).toBe(runsIn(tip, chain, 0));
      for (const [index, { card }] of chain.links.entries()) {
        if (!card) continue;
        const { delivery, job } = all.find(({ id }) => id === card);
        expect(delivery.state === "delivered", `card ${card}: ${job.status}`).toBe(runsIn(tip, chain, index));
        if (delivery.state !== "delivered")
          expect(delivery.state === "reverted").toBe(!runsIn("main", chain, index));
        if (delivery.release) expect(has(delivery.release.tag, delivery.commit)).toBe(true);
        reached.add(delivery.state);
      }
    }
    const delivered = all.filter(({ delivery }) => delivery?.state === "delivered").length;
    expect((await factory.act("insights", { project })).total.delivered).toBe(delivered);
  }

  return async (move, choice) => {
    await actions[move](choice);
    await settle();
    checkTags();
    await checkCards();
  };
}

onBothEngines("random merges, approvals, rejections, rollbacks and reverts", (factory) => {
  test.concurrent.for(runs.map((steps, run) => ({ steps, run })))(
    `make only the tags that were shown, and deliver what git says: run $run of seed ${seed}`,
    { timeout: 900_000 },
    async ({ steps }) => {
      const play = team(factory, await deployedProject(factory));
      for (const [move, choice] of [["merge"], ["merge"], ...steps, ...ending]) await play(move, choice);
    },
  );

  afterAll(() => {
    const moments = [
      "release",
      "rollback",
      "refused",
      "warned",
      "merged",
      "delivered",
      "rolled_back",
      "reverted",
    ];
    expect(moments.filter((moment) => !reached.has(moment))).toEqual([]);
  });
});
