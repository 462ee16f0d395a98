import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

// All of this is read from the real server, through the API that its dashboard uses.

const TRACE = `query ($runID: String!) { run(runID: $runID) { status trace(preview: true) { childrenSpans {
  name status outputID stepInfo { ... on WaitForEventStepInfo { eventName timedOut } } } } } }`;
const OUTPUT =
  "query ($id: String!) { runTraceSpanOutputByID(outputID: $id) { data error { message stack } } }";
const RUNS = `query ($from: Time!) { runs(first: 100, preview: true, orderBy: [{ field: QUEUED_AT, direction: ASC }], filter: { from: $from }) {
  edges { node { id status function { name } } } } }`;

describeWith(["inngest"], "the dashboard", () => {
  const factory = sharedFactory({ engine: "inngest" });

  async function stepOf({ name, status, outputID: id, stepInfo }) {
    if (stepInfo?.eventName) return { name, waitsFor: stepInfo.eventName };
    const { data, error } = id ? (await factory.inngest.graphql(OUTPUT, { id })).runTraceSpanOutputByID : {};
    const output = JSON.parse(data ?? "null");
    return { name, status, result: error?.message ?? output?.result ?? output };
  }

  async function storyOf(runID, status) {
    const { trace } = await eventually(async () => {
      const { run } = await factory.inngest.graphql(TRACE, { runID });
      return run?.status === status && run;
    });
    return Promise.all(trace.childrenSpans.map(stepOf));
  }

  /** The runs that began during `work`, once those with the `expected` names have ended. */
  async function runsDuring(work, expected) {
    const from = new Date().toISOString();
    await work();
    return eventually(async () => {
      const { runs } = await factory.inngest.graphql(RUNS, { from });
      const all = runs.edges.map(({ node }) => ({ ...node, name: node.function.name }));
      const hasEnded = (name) =>
        all.some((run) => run.name === name && ["COMPLETED", "FAILED"].includes(run.status));
      return expected.every(hasEnded) && all;
    });
  }

  test("a job's run tells of its red gate, its repair and each answer, and holds no text", async () => {
    const shop = await factory.project({
      manifest: { validate: { test: "echo confidential output; test ! -e broken" } },
      agent: { implement: "touch broken hello", repair: "rm broken", adjust: "echo more >hello" },
    });
    const card = await shop.card("A confidential title");
    async function answer(option) {
      const job = await card.waitsOn("merge");
      await eventually(
        async () => (await factory.sql`select from jobs where id = ${job.id} and parked`).length,
      );
      await card.answer(option, { note: "A confidential note" });
      return job;
    }
    await answer("adjust");
    const { id, head, runUrl } = await answer("merge");
    await card.ends("done");

    const story = await storyOf(new URL(runUrl).searchParams.get("runID"), "COMPLETED");
    const green = (name, result = "passed") => ({ name, status: "COMPLETED", result });
    const red = (name) => ({ name, status: "FAILED", result: "failed" });
    const asked = { name: "wait for a person: merge", waitsFor: "beeverforge/wait.ended" };
    const wanted = [
      green("implement"),
      red("gate: test"),
      red("gate again: test"),
      green("gate on base: test"),
      green("repair"),
      green("gate: test"),
      green("open pull request"),
      asked,
      green("answer", "adjust"),
      green("adjust"),
      green("gate: test"),
      asked,
      green("answer", "merge"),
      green("merge"),
    ];
    const isWanted = ({ name, result }) => result !== "nothing new" && wanted.some((it) => it.name === name);
    expect(story.filter(isWanted)).toEqual(wanted);
    const others = story.filter(({ name, waitsFor }) => waitsFor && name !== asked.name);
    expect(new Set(others.map(({ waitsFor }) => waitsFor))).toEqual(new Set(["beeverforge/job.woken"]));

    const sent = factory.inngest.tap.bodies.join();
    expect(sent).toContain(id);
    expect(sent).not.toMatch(new RegExp(`confidential|hello|${head}|${process.cwd()}`));
    expect(factory.output).not.toContain("Inngest");
  });

  test("what a person might look for is a function of its own, and polls and following are not", async () => {
    const expected = ["Board", "Check a project", "Doctor", "Tech-lead's answer", "Job"];
    const runs = await runsDuring(async () => {
      const shop = await factory.project({
        manifest: { merge_policy: "auto" },
        agent: { implement: "touch hello", tech_lead: says({ answer: "A confidential answer" }) },
      });
      await factory.act("doctor", { project: shop.name });
      await factory.act("lead.ask", { project: shop.name, question: "A confidential question" });
      await factory.act("event.send", { name: "board.changed", data: { project: shop.name } });
      await (await shop.card()).ends("done");
    }, expected);
    const named = runs.filter(({ name }) => name !== "Tech-lead's rounds");
    expect(named.map(({ name }) => name).sort()).toEqual(expected.sort());
    for (const name of ["Doctor", "Tech-lead's answer"])
      expect(await storyOf(runs.find((run) => run.name === name).id, "COMPLETED")).toContainEqual({
        name,
        status: "COMPLETED",
        result: "passed",
      });
    expect(factory.inngest.tap.bodies.join()).not.toContain("confidential");
  });

  test("a pass that a person has stopped is not red", async () => {
    const shop = await factory.project({ agent: { implement: "hold stop" } });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("stop"));
    await card.act("card.stop");
    const { runUrl } = await card.ends("stopped");
    const story = await storyOf(new URL(runUrl).searchParams.get("runID"), "COMPLETED");
    expect(story).toContainEqual({ name: "implement", status: "COMPLETED", result: "stopped" });
    expect(story.filter(({ status }) => status === "FAILED")).toEqual([]);
  });

  test("a doctor that finds a fault is a failed run", async () => {
    const shop = await factory.project({ manifest: { validate: { lint: "true" } } });
    const runs = await runsDuring(() => factory.act("doctor", { project: shop.name }), ["Doctor"]);
    expect(runs.filter(({ name }) => name === "Doctor")).toMatchObject([{ status: "FAILED" }]);
  });

  test("a slow doctor runs to its end without the server, and says that it is down", async () => {
    const shop = await factory.project({ manifest: { validate: { test: "sleep 11" } } });
    await factory.inngest.kill();
    const { task, finished } = await factory.act("doctor", { project: shop.name, prove: true });
    expect(finished).toBe(false);
    const { checks } = await eventually(() =>
      factory.act("doctor.result", { task }).then((it) => it.finished && it),
    );
    expect(checks.filter(({ status }) => status === "failed").map(({ name }) => name)).toEqual(["engine"]);
    expect(checks).toContainEqual(expect.objectContaining({ name: `${shop.name}: gate test`, status: "ok" }));
  });
});
