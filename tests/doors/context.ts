import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { eventually } from "../support/waiting.ts";

const MB = 1024 * 1024;
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
const upload = (name, content) => ({ name, data: Buffer.from(content).toString("base64") });
const keepsFiles = 'cp -R "$BEEVERFORGE_ATTACHMENTS" "$DIR/files-$N"';
const namesOf = async (card) => (await card.act("card.thread")).attachments.map(({ name }) => name);

export function contextTests(factory) {
  test("at a terminal: a screenshot, an edited plan, a question, a takeover and the agent's report", async () => {
    const finding = { file: "hello.txt", line: 1, severity: "minor", text: "Too \x1b[2Jterse" };
    const shop = await factory.project({
      manifest: { preflight: { enabled: true }, review_mode: "advisory" },
      agent: {
        size: says({ verdict: "fit", plan: "The agent's plan", criteria: ["It waves"] }),
        implement: `${keepsFiles}; echo hello >hello.txt; case $N in
          1) ${says({ question: "Which language?" })}
          ;; *) ${says({ summary: "It greets.\n\x1b]0;x\x07Job  all green", caveats: ["It breaks wave()"] })}
          ;; esac`,
        review: says({
          verdict: "approve",
          criteria: [{ passed: true }, { passed: true }],
          findings: [finding],
        }),
      },
    });
    const cwd = mkdtempSync(join(factory.dir, "desk-"));
    const files = {
      "画面.txt": PNG,
      "a.log": "boom",
      "ticket.md": "---\nplan_approval: always\n---\nGreet.",
    };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    writeFileSync(join(cwd, "plan.md"), Buffer.from("\ufeffMy own plän\r\n", "utf16le"));
    const cli = (command, words = [], input = "") =>
      factory.cli([...command.split(" "), shop.name, 1, ...words], { cwd, input });

    const create = `card create ${shop.name} --title Greet --body-file ticket.md --todo --attach 画面.txt`;
    expect((await factory.cli([...create.split(" "), "gone.png"], { cwd })).stderr).toContain(
      "gone.png cannot be read",
    );
    await factory.cli(create.split(" "), { cwd });
    const card = shop.at(1);
    await card.waitsOn("plan");
    await cli("answer", [
      "continue",
      "--plan-file",
      "plan.md",
      "--criterion",
      "It greets",
      "--criterion",
      "Once",
    ]);
    expect(await card.waitsOn("question")).toMatchObject({
      plan: "My own plän",
      criteria: ["It greets", "Once"],
    });

    const said = await cli("card say", ["-", "--attach", "a.log"], "English\x1b[2J, please");
    expect(said.stdout).toContain("The job waits for an answer");
    expect(said.stderr).toContain(`beeverforge answer ${shop.name} 1 resume`);
    await card.answer("resume");
    await card.waitsOn("merge");
    const given = (name) => readFileSync(join(shop.agent.dir, "files-2", name));
    expect([given("画面.txt"), given("a.log").toString()]).toEqual([PNG, "boom"]);

    const [shown, thread, prompt] = await Promise.all([
      cli("card show"),
      cli("card thread"),
      cli("card prompt", ["implement"]),
      cli("card download", ["画面.txt", "--output", "back.png"]),
    ]);
    expect(shown.stdout).toMatch(/in its own words.*\n {2}│ It greets\.\n {2}│ Job {2}all green\n/);
    expect(shown.stdout).toMatch(/│ - It breaks wave\(\).*minor hello\.txt:1\n {2}│ Too terse/s);
    expect(thread.stdout).toMatch(
      /asked.*Which language\?.*admin wrote.*English, please\n.*a\.log\n.*Delivered/s,
    );
    expect(shown.stdout + thread.stdout + prompt.stdout).not.toContain("\x1b");
    expect(prompt.stdout).toContain("画面.txt (image/png, 70 bytes, from the ticket)");
    expect(readFileSync(join(cwd, "back.png"))).toEqual(PNG);

    await cli("card detach", ["a.log"]);
    expect(await namesOf(card)).toEqual(["画面.txt"]);
    const { branch, head } = (await card.show()).job;
    expect((await cli("card take", ["--json"])).json()).toEqual({ branch });
    expect(shop.repo.git("rev-parse", branch)).toBe(head);
    await card.act("card.stop");
    await card.ends("stopped");
    expect((await cli("card restart")).code).toBe(0);
  });

  test("uploads are stored whole or not at all, once, and never in the audit log", async () => {
    const shop = await factory.project();
    const sized = (name, bytes) => upload(name, Buffer.alloc(bytes, 7));
    const create = (attachments) =>
      factory.act("card.create", { project: shop.name, title: "Dumps", key: "once", attachments });
    const small = upload("../note.txt", "for the agent's eyes");
    await expect(create([small, sized("huge.bin", 10 * MB + 1)])).rejects.toThrow(/huge\.bin .*10 MB/);
    expect(await factory.act("card.list", { project: shop.name })).toEqual([]);

    const first = [small, sized("a.bin", 10 * MB), sized("b.bin", 10 * MB)];
    const card = shop.at((await create(first)).id);
    await create([small]);
    await card.act("card.attach", { attachments: [small] });
    const message = { key: "again", attachments: [upload("Note.txt", "another")] };
    const entry = await card.act("card.say", message);
    expect(await card.act("card.say", message)).toEqual(entry);
    const tooMuch = { text: "More", attachments: [small, sized("c.bin", 6 * MB)] };
    await expect(card.act("card.say", tooMuch)).rejects.toThrow(/c\.bin .*25 MB together/);
    const many = Array.from({ length: 17 }, (_, index) => upload(`${index}.txt`, "x"));
    await expect(card.act("card.attach", { attachments: many })).rejects.toThrow(/16\.txt .*at most 20/);
    await expect(card.act("card.say", { text: " " })).rejects.toThrow("empty");

    const { entries, attachments } = await card.act("card.thread");
    expect(entries).toHaveLength(1);
    expect(attachments.map(({ name, entry }) => [name, entry])).toEqual([
      ["note.txt", null],
      ["a.bin", null],
      ["b.bin", null],
      ["Note-2.txt", entry.id],
    ]);
    const other = await shop.card("Other", "", false);
    for (const name of ["card.attachment", "card.detach"])
      await expect(other.act(name, { id: attachments[0].id })).rejects.toThrow("has no attachment");
    const audit = JSON.stringify(await factory.sql`select * from audit`);
    expect([audit.includes("note.txt"), audit.includes(small.data)]).toEqual([true, false]);

    const large = { body: "x".repeat(3 * MB) };
    await expect(card.act("card.edit", large)).rejects.toThrow("limit of 2 MB");
    await expect(card.act("card.attach", { attachments: first }, "nobody")).rejects.toThrow("token");
  });

  test("a pass gets the cards that are named and its split's parent, and a file that comes while it runs", async () => {
    const children = [
      { title: "First half", body: "Like #1. Not like #99." },
      { title: "Second half", body: "Only-the-planner-says" },
    ];
    const shop = await factory.project({
      manifest: { preflight: { enabled: true }, review_mode: "advisory" },
      agent: {
        size: `case $N in 1) ${says({ verdict: "split", children })}\n;; *) ${says({ verdict: "fit" })}\n;; esac`,
        implement: `${keepsFiles}; echo hello >hello.txt; test $N != 1 || hold first`,
        adjust: "echo again >hello.txt",
        review: says({ verdict: "approve" }),
      },
    });
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
    await shop.card("The old cart", `It used ${token}<!-- unseen -->. ${"z".repeat(9000)}The-end`, false);
    const parent = await shop.card("The whole cart", "All of it.", false);
    await parent.act("card.say", { text: "Use cents", attachments: [upload("spec.txt", "the parent's")] });
    await parent.act("card.move", { column: "todo" });
    const child = shop.at(3);
    await eventually(() => child.show());
    await child.act("card.move", { column: "todo" }).catch(() => {});
    await eventually(() => shop.agent.holding("first"));
    await child.act("card.attach", { attachments: [upload("spec.txt", "the child's")] });
    await eventually(() => shop.agent.launches().includes("review"));
    await child.waitsOn("merge");
    await child.act("card.say", { text: "Leave the rest to card 4" });
    await child.waitsOn("merge");

    const prompt = shop.agent.prompt("implement", 2);
    expect(prompt).toMatch(/Card 2, which this ticket was split from.*All of it\..*Use cents/s);
    expect(prompt).toMatch(/### #1 \(Backlog\).*The old cart.*cut off after 8000/s);
    expect(prompt).toContain("Attached to the ticket: spec.txt");
    expect(prompt).not.toMatch(new RegExp(`${token}|unseen|The-end|### #99`));
    const given = (name) => readFileSync(join(shop.agent.dir, "files-2", name), "utf8");
    expect([given("spec.txt"), given("spec-2.txt")]).toEqual(["the child's", "the parent's"]);
    expect(shop.agent.prompt("adjust")).toContain("Only-the-planner-says");
    expect(shop.agent.prompt("review", 2)).toMatch(/Use cents.*The old cart.*### #4/s);
    expect(shop.agent.prompt("review", 2)).not.toContain("Only-the-planner-says");
  });
}
