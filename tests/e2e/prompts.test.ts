import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
/** Only parsing the JSON makes a token of it. */
const hiding = (answer) => says(answer).replaceAll("TOKEN", `\\u0067${token.slice(1)}`);
const addition = (name) => `.beeverforge/prompts/${name}`;

onBothEngines("prompts", (factory) => {
  test.concurrent("each role gets its own prompt, the team's set-up from the base branch, and the work so far", async () => {
    const finding = { path: "timeout", line: "1", severity: "critical", message: "It leaks TOKEN" };
    const shop = await factory.project({
      manifest: { preflight: { enabled: true }, review_mode: "blocking" },
      files: {
        [addition("implement.md")]: "\uFEFFWrite for the café.\r\nTwice.\r\n",
        [addition("Review.md")]: Buffer.from("\uFEFFMind the naïve.\r\n", "utf16le"),
        [addition("reviewer.md")]: "Lost words",
        [addition("repair.md")]: "Lost words\n".repeat(10_000),
        [addition("adjust.md")]: Buffer.from([0, 1, 2, 3]),
        ".claude/rules/api/errors.md": '---\r\npaths:\r\n  - "api/**/*.ts"\r\n---\r\nWrap errors.\r\n',
        ".claude/rules/loose.md": "---\npaths: *.css\n---\nNo colours.\n",
        "AGENTS.override.md": "Override it.\n",
      },
      agent: {
        size: hiding({ verdict: "fit", plan: "Only the planner says TOKEN" }),
        implement: `echo 30 >timeout; touch broken; echo Rewritten | tee AGENTS.override.md >.claude/rules/loose.md
          ${says({ summary: "Only the writer says this", caveats: ["Only the writer warns"] })}`,
        repair: `[ $N = 1 ] && echo oil >hinge || rm -f broken; echo $N >tries
          ${says({ summary: "Only the writer oiled it" })}`,
        review: `if [ $N = 1 ]; then ${hiding({ verdict: "approve", findings: [finding, null] })}
          else ${says({ verdict: "approve" })}
          fi`,
        adjust: says({ summary: "Nothing to do", caveats: [] }),
      },
    });
    const card = await shop.card("Say hello", "", false);
    await card.act("card.say", { text: "Said before the job" });
    await card.act("card.move", { column: "todo" });
    const { warnings } = await card.waitsOn("merge");
    const { prompt } = shop.agent;

    const unused = [/adjust\.md.*binary/, /repair\.md.*100 KB/, /reviewer\.md.*not named after a role/];
    expect(warnings).toEqual(unused.map((it) => expect.stringMatching(it)));
    expect(shop.checks.filter(({ name }) => name === "prompts").map(({ message }) => message)).toEqual(
      warnings,
    );
    expect(prompt("implement")).toContain("```\nWrite for the café.\nTwice.\n```");
    expect(prompt("implement")).toContain("Only the planner says [redacted]");
    expect(prompt("implement")).toMatch(/\(new\): .*\s+```\nSaid before the job/);
    expect(prompt("repair")).not.toContain("(new)");
    expect(prompt("repair", 2)).toMatch(
      /earlier tries did.*writer says this.*gate: test.*writer oiled it.*gate: test.*The diff so far.*\+oil/s,
    );
    expect(prompt("repair")).toMatch(/caveats stay.*Standing caveats:\n- Only the writer warns/s);
    expect(prompt("repair", 3)).toContain("blocker in timeout, line 1: It leaks [redacted]");

    const review = prompt("review", 2);
    expect(review).toContain("```\nMind the naïve.\n```");
    expect(review).not.toMatch(/Only the (?:writer|planner)|café|^Rewritten/m);
    expect(review).toMatch(/only to files that match api\/\*\*\/\*\.ts\..*Wrap errors/s);
    expect(review).toMatch(/go before those of the AGENTS\.md.*Override it.*at its top.*No colours/s);

    await card.answer("adjust", { note: "Comments on lines of the change:\n\ntimeout:1\n> 30\nWhy this?" });
    await eventually(() => prompt("adjust"));
    await card.waitsOn("merge");
    expect(prompt("adjust")).toMatch(
      /replaces the standing one.*\(new\).*> 30\nWhy this\?.*The diff so far.*\+30/s,
    );
    for (const role of new Set(shop.agent.launches())) {
      expect(prompt(role)).toMatch(new RegExp(`^Role: ${role}\n.*A later word\\sof the team overrides`, "s"));
      expect(prompt(role)).not.toMatch(/\{\{|Lost words/);
    }
  });

  test.concurrent("a correction that reads like a rule is proposed once, and only a person makes a card of it", async () => {
    const agent = {
      tech_lead: hiding({ answer: "It holds for every card. TOKEN", rule: "Log with\npino." }),
    };
    const files = { [addition("tech-lead.md")]: "Be terse." };
    const manifest = { merge_policy: "auto" };
    const shop = await factory.project({ agent, files, manifest });
    const card = await shop.card();
    await card.ends("done");
    const say = (text) => card.act("card.say", { text });
    const lessons = async () => (await card.act("lead.thread")).exchanges;
    const reports = async () => (await factory.act("inbox")).reports.filter((it) => it.project === shop.name);

    await say("Never use var.");
    await factory.act("project.set", { name: shop.name, diagnosis: true });
    for (const text of ["Thanks, it always works now.", "Always log with pino.", "always log with pino"])
      await say(text);
    expect(await lessons()).toMatchObject([{ purpose: "lesson", said: "Always log with pino." }]);

    const [report] = await eventually(() => reports().then((all) => all.length > 0 && all));
    const [{ id, text, proposal }] = await lessons();
    expect(report.message).toMatch(new RegExp(`^Log with pino\\..*beeverforge confirm ${id}`, "s"));
    expect([text, proposal.state]).toEqual(["It holds for every card. [redacted]", "open"]);
    expect(shop.agent.prompt("tech_lead")).toMatch(
      /^Role: tech_lead\n.*Say hello.*Always log with pino.*Be terse/s,
    );
    await expect(shop.at(2).show()).rejects.toThrow(/no card/i);

    await factory.act("lead.confirm", { id });
    expect(await shop.at(2).show()).toMatchObject({
      title: "Add to AGENTS.md: Log with pino.",
      column: "backlog",
      body: expect.stringContaining("> Log with pino."),
    });
    expect(await reports()).toEqual([]);
    expect(shop.agent.launches()).toEqual(["implement", "tech_lead"]);
  });
});
