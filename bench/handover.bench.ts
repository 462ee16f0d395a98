import { onTestFinished, test } from "vitest";
import { component, describeWith } from "../tests/support/components.ts";
import { startFactory } from "../tests/support/factory.ts";
import { ROUNDS, remark, report } from "./speed/report.ts";
import { median, ours } from "./speed/work.ts";

// The agent's last instruction and the gate's first both read the clock, which containers share.
const AGENT = "sleep 5; date +%s%3N >ended.txt";
const GATE = 'echo "began $(date +%s%3N) after $(cat ended.txt || echo 0)"';

describeWith(["docker"], "in containers", () => {
  test("from the agent to the gate", async () => {
    const factory = await startFactory({
      embedded: true,
      env: { DOCKER_HOST: process.env.DOCKER_HOST ?? "" },
    });
    onTestFinished(factory.stop);
    const run = await ours(factory, {
      settings: { box: "container", image: component("docker"), command: AGENT },
      manifest: { validate: { test: GATE } },
    });
    // The first card proves the box.
    await run();
    const rounds = [];
    for (let id = 2; id <= ROUNDS + 1; id++) {
      await run();
      const card = run.shop.at(id);
      const [, began, ended] = /^began (\d+) after (\d+)$/m.exec(await card.log()).map(Number);
      const facts = await factory.sql`select fact from facts where job_id = ${(await card.show()).job.id}`;
      const startOf = (name) => facts.find(({ fact }) => fact.name === name).fact.at;
      const [inspected, gated] = [startOf("inspect change"), startOf("gate: test")];
      rounds.push({
        all: began - ended,
        commit: inspected - ended,
        inspect: gated - inspected,
        gate: began - gated,
      });
    }
    const [all, commit, inspect, gate] = Object.keys(rounds[0]).map((part) =>
      median(rounds.map((it) => it[part])),
    );
    report("From the end of a 5 s agent to the gate's first instruction", `${all} ms`, all <= 300);
    remark(`collecting and committing ${commit}, inspecting ${inspect}, checking out and launching ${gate}`);
  });
});
