import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { says } from "../support/agent.ts";
import { startDeployer } from "../support/deployer.ts";
import { cardHandle } from "../support/project.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const PASSES = ["size", "implement", "implement", "implement", "repair", "review", "adjust", "review"];
const QUESTIONS = ["question", "merge", "merge", "promote"];
const ANSWER = "In English, please";
const STEERING = "Put it in hello.txt";
/** Longer than the longest pause between two tries of an effect. */
const STALLED_MS = 240_000;

const agentScript = {
  size: says({ verdict: "fit", plan: "Say hello.", criteria: ["It greets"] }),
  // It goes by what it is told, since a fault that harms the job may cost it a pass.
  implement: `if grep -q "${STEERING}" "$PROMPT"; then sleep 0.2; echo hello >hello.txt && touch broken
    elif grep -q "${ANSWER}" "$PROMPT"; then touch begun; hold steering
    else ${says({ question: "In which language?" })}
    fi`,
  repair: "sleep 0.2; rm -f broken",
  adjust: "sleep 0.2; echo HELLO >hello.txt",
  review: says({ verdict: "approve", summary: "Fine.", criteria: [{ passed: true, reason: "It does." }] }),
};

let count = 0;

/** A card that is sized, asked about, steered, built, repaired, reviewed, adjusted, merged and released, in a project of its own. */
export async function createFullJob({ factory, forge, box, boxes, dir }) {
  const name = `crash${++count}`;
  const deployer = await startDeployer();
  const manifest = {
    validate: { test: "test ! -e broken" },
    review_mode: "blocking",
    environments: deployer.environments(30),
  };
  const repo = await forge.repository(name, { [MANIFEST]: manifest });
  deployer.follow(repo);
  const agent = await boxes.agent(join(dir, `${name}-agent`), agentScript);
  await factory.act("project.add", {
    name,
    ...repo.settings,
    ...agent.settings,
    box,
    command: agent.command,
    diagnosis: false,
  });
  const { id } = await factory.act("card.create", { project: name, title: "Say hello", todo: true });
  return {
    name,
    repo,
    agent,
    card: cardHandle(factory, name, id),
    waits: new Map(),
    accepted: [],
  };
}

/** Answers as a person would, until the job has ended or stands still. */
export async function attend(it) {
  const { card, agent, waits, accepted } = it;
  for (let [last, since] = ["", Date.now()]; Date.now() - since < STALLED_MS; await sleep(250)) {
    const job = (await card.show().catch(() => null))?.job;
    if (!job) continue;
    it.job = job;
    if (job.outcome || waits.size > 20) return;
    if (`${job.steps.length} ${job.wait?.id}` !== last)
      [last, since] = [`${job.steps.length} ${job.wait?.id}`, Date.now()];
    if (agent.holding("steering") && !it.steered)
      it.steered = await card.act("card.say", { text: STEERING, key: "steering" }).catch(() => null);
    if (!job.wait) continue;
    const { id, cause } = job.wait;
    waits.set(id, job.wait);
    const adjusted = agent.launches().includes("adjust");
    const option = { merge: adjusted ? "merge" : "adjust", promote: "approve" }[cause] ?? "resume";
    const more = { note: option === "adjust" ? "Louder" : cause === "question" ? ANSWER : undefined };
    if (await card.answer(option, { wait: id, ...more }).catch(() => null)) accepted.push(`${id} ${option}`);
  }
}

/** The waits that an undisturbed job does not have. */
export const stopsOf = ({ waits }) => [...waits.values()].filter(({ cause }) => !QUESTIONS.includes(cause));

/** What is wrong, seen from outside. A job is `harmed` by a fault that can end its agent, which may cost a pass. */
export async function problemsOf({ factory, boxes }, it, harmed = false) {
  const { name, repo, agent, job, waits, accepted } = it;
  const problems = [];
  const same = (what, actual, wanted) =>
    JSON.stringify(actual) === JSON.stringify(wanted) ||
    problems.push(`${name}, ${what}: ${JSON.stringify(actual)}, and not ${JSON.stringify(wanted)}`);
  const facts = (await factory.sql`select fact from facts where job_id = ${job.id} order by seq`).map(
    ({ fact }) => fact,
  );
  const answers = facts.filter(({ type }) => type === "answered").map(({ answer }) => answer);
  const moved = (ref) => repo.moves().filter((move) => move[2].startsWith(ref));
  const isNew = ([from]) => /^0+$/.test(from);

  same(`the outcome (${job.wait?.message ?? job.status})`, job.outcome, "done");
  same("files", [repo.show("hello.txt"), repo.show("broken")], ["HELLO", null]);
  same("branches made", moved("refs/heads/beeverforge/").filter(isNew).length, 1);
  await repo.check(same);
  const landed = Number(repo.git("rev-list", "--count", "--first-parent", "main")) - 1;
  same("moves of main, and its new commits", [moved("refs/heads/main").length, landed], [1, 1]);
  same("tags", [moved("refs/tags/").length, ...repo.tags().map((tag) => repo.tip(tag))], [1, repo.tip()]);

  const taken = answers.map(({ waitId, option }) => `${waitId} ${option}`);
  same(
    "accepted answers that were lost",
    accepted.filter((answer) => !taken.includes(answer)),
    [],
  );
  same("answers taken twice", taken.length, new Set(taken).size);
  const spent =
    await factory.sql`select from spent_seals join answers on nonce = payload::json ->> 'nonce' where job_id = ${job.id}`;
  same("spent seals", spent.length, answers.length);
  same(
    "waits without options",
    [...waits.values()].filter(({ options }) => options.length === 0),
    [],
  );

  const { entries } = await it.card.act("card.thread");
  const steering = entries.filter(({ text }) => text === STEERING).map(({ deliveredTo }) => deliveredTo);
  same("deliveries of the steering message", steering, ["implement"]);

  const passes = facts.filter(({ type, kind }) => type === "finished" && kind === "pass");
  same("launches beyond the recorded passes", Math.max(0, agent.launches().length - passes.length), 0);
  if (!harmed) {
    same("launches", agent.launches(), PASSES);
    same("work from before the steering message", repo.show("begun"), "");
    const steered = agent.launches().length === PASSES.length ? agent.prompt("implement", 3) : "";
    same("times that the steered pass was told", steered.split(STEERING).length - 1, 1);
    same(
      "questions",
      [...waits.values()].map(({ cause }) => cause).filter((cause) => QUESTIONS.includes(cause)),
      QUESTIONS,
    );
  }
  await eventually(() => boxes.left(factory).length === 0, 40_000).catch(() =>
    same("leftover boxes and processes", boxes.left(factory), []),
  );
  return problems;
}
