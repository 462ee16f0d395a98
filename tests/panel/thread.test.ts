import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limits } from "../../core/contracts/limits.ts";
import { says } from "../support/agent.ts";
import { describeWith } from "../support/components.ts";
import { eventually } from "../support/waiting.ts";
import { seriousIn } from "./axe.ts";
import { showTab } from "./line-comments.ts";
import { button, cardPath, press, region, sharedPanel, soon, textOf } from "./panel.ts";
import { visitAs, waitingCard, waitOf } from "./waits.ts";

const HOSTILE = "<b>Bold</b> ![pixel](/pixel.png)";
const SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>';

const group = (within, name) => within.getByRole("group", { name, exact: true });
const pick = (within, ...files) => within.locator("input[type=file]").setInputFiles(files);

/** Gives a field a file, as a paste or a drop does. */
const hand = (field, how, name, type, content) =>
  field.evaluate(
    (target, [how, name, type, bytes]) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name, { type }));
      const event = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      target.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, event));
    },
    [how, name, type, [...Buffer.from(content)]],
  );

/** With SCREENSHOTS=FOLDER, it also leaves a picture there. */
async function expectAccessible(page, name) {
  expect(await seriousIn(page)).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `thread-${name}.png`), fullPage: true });
}

describeWith(["chromium"], "a card's thread in the panel", () => {
  const panel = sharedPanel();
  const { factory, open } = panel;

  test("a ticket with a screenshot is planned twice, asks, is steered, and merges beside its caveat", async () => {
    const report = {
      summary: `The timeout is 60. ${HOSTILE}`,
      caveats: ["Old clients give up after 45 seconds."],
      replies: [{ id: "ID", text: "Done, although 30 would do." }],
    };
    const shop = await factory.project({
      manifest: {
        merge_policy: "auto",
        plan_approval: "always",
        preflight: { enabled: true },
        review_mode: "advisory",
      },
      agent: {
        size: `if [ $N = 1 ]; then ${says({ verdict: "fit", plan: "Rewrite the client." })}
else ${says({ verdict: "fit", plan: "Add a file.", criteria: ["It has a timeout"] })}
fi`,
        implement: `case $N in
1) ${says({ question: "Seconds or **minutes**?" })}
;; 2) echo 30 >timeout; hold work
;; *) echo 60 >timeout; cp "$BEEVERFORGE_ATTACHMENTS/shot.png" "$DIR"
echo '${JSON.stringify(report)}' | sed "s/ID/$(cat "$DIR/steering")/"
;; esac`,
        review: says({
          verdict: "approve",
          criteria: [{ passed: true }, { passed: true }],
          findings: [
            { file: "timeout", line: 1, severity: "minor", text: "Name the unit." },
            { file: "README.md", severity: "major", text: "Mention the timeout." },
          ],
        }),
      },
    });
    const page = await open(`/board?project=${shop.name}&new=card`);
    await page.getByLabel("Title").fill("Add a timeout");
    const screenshot = await page.screenshot();
    await hand(page.getByLabel("Ticket in Markdown"), "paste", "shot.png", "image/png", screenshot);
    await page.getByRole("img", { name: "shot.png" }).click();
    await page.getByRole("dialog", { name: "shot.png" }).press("Escape");
    const buffer = Buffer.alloc(limits.attachmentBytes + 1);
    const form = page.getByRole("dialog", { name: /^New card/ });
    await pick(form, { name: "film.mov", mimeType: "video/quicktime", buffer });
    await textOf(form.getByRole("alert")).toMatch(/film.mov is not attached.*10 MB/);
    await expectAccessible(page, "new-card");
    await page.reload();
    await page.getByRole("img", { name: "shot.png" }).waitFor();
    await press(page, "Add to To do");
    await page.getByRole("link", { name: "Add a timeout" }).click();

    const card = shop.at(1);
    const [wait, thread] = [region(page, "Needs you"), region(page, "Thread")];
    const picture = region(page, "Ticket").getByRole("img", { name: "shot.png" });
    await soon(() => picture.evaluate((it) => it.naturalWidth)).toBe(1280);
    await textOf(group(wait, "The agent's plan")).toContain("Rewrite the client.");
    await wait.getByLabel("Note").fill("Leave the client alone");
    await press(wait, "Send it back");
    await textOf(group(wait, "The agent's plan")).toMatch(/Add a file.*It has a timeout/s);
    expect(shop.agent.prompt("size", 2)).toContain("Leave the client alone");
    await expectAccessible(page, "plan");
    await press(wait, "Edit the plan");
    await wait.getByLabel("Criteria, one to a line").fill("It has a timeout\nIt is a whole number");
    await page.reload();
    await press(wait, "Approve with my edits");

    await textOf(group(wait, "The agent's question")).toContain("Seconds or minutes?");
    expect(shop.agent.prompt("implement")).toContain("It is a whole number");
    expect(await page.getByRole("textbox").count()).toBe(1);
    await page.getByLabel("Your answer").fill("Seconds, as drawn");
    await hand(page.getByLabel("Your answer"), "drop", "clock.svg", "image/svg+xml", SVG);
    await button(wait, "Remove clock.svg").waitFor();
    await expectAccessible(page, "question");
    await page.getByRole("link", { name: "Needs you" }).click();
    await press(waitOf(page, shop, card), "Answer");
    await eventually(() => shop.agent.holding("work"));
    expect(shop.agent.prompt("implement", 2)).toContain("Seconds, as drawn");

    await page.goto(cardPath(shop, card));
    await textOf(thread).toContain("The agent is interrupted");
    const next = (await card.act("card.thread")).entries.at(-1).id + 1;
    writeFileSync(join(shop.agent.dir, "steering"), String(next));
    const box = page.getByLabel("Write to the agent");
    await box.fill("Make it 60");
    await box.press("Control+Enter");
    await textOf(thread).toMatch(
      /Make it 60\s+Delivered to the implement pass.*The agent's words.*To admin: Make it 60\s+Done, although/s,
    );
    await textOf(group(wait, "The agent's report")).toMatch(
      /own words.*<b>Bold<\/b> !\[pixel\].*Old clients/s,
    );
    await soon(() => page.locator("main img").count()).toBe(1);
    expect(readFileSync(join(shop.agent.dir, "shot.png")).equals(screenshot)).toBe(true);
    const [saved] = await Promise.all([page.waitForEvent("download"), press(thread, "Download clock.svg")]);
    expect(readFileSync(await saved.path(), "utf8")).toBe(SVG);
    await textOf(region(page, "Review: approved")).toMatch(/timeout:1\s+Name the unit/);
    await expectAccessible(page, "merge");

    const phone = { viewport: { width: 390, height: 800 }, colorScheme: "dark" };
    const viewer = await visitAs(panel, "vera", "viewer", phone);
    await textOf(group(waitOf(viewer, shop, card), "The agent's report")).toContain("Old clients");
    await viewer.goto(cardPath(shop, card));
    await textOf(region(viewer, "Thread")).toMatch(/Make it 60.*Writing here takes the operator role/s);
    expect(await viewer.getByRole("button", { name: /^(Remove|Take over)/ }).count()).toBe(0);
    await expectAccessible(viewer, "phone");

    await box.fill("One more thing");
    await showTab(page, "Diff");
    await textOf(group(page, "timeout")).toMatch(/60.*minor.*Name the unit/s);
    await textOf(region(page, "Diff")).toMatch(/README.md\s+Mention the timeout/);
    await expectAccessible(page, "diff");
    await showTab(page, "Log");
    const { key } = (await card.show()).job.steps.find((it) => it.hasPrompt && it.name === "review");
    await page.getByLabel("Step").selectOption(String(key));
    await press(page, "Prompt of review");
    // Only the box knows where its attachments are, so that path is filled in after the prompt is stored.
    const pathless = (prompt) => prompt.replace(/\S+\/attachments$/m, "");
    const shown = await page.getByLabel("Prompt", { exact: true }).inputValue();
    expect(pathless(shown)).toBe(pathless(shop.agent.prompt("review")));
    await press(page, "Close");

    await press(wait, "Merge");
    await textOf(page.getByRole("dialog")).toContain("an unsent message");
    expect(shop.repo.merges()).toEqual([]);
    await press(page.getByRole("dialog"), "Merge");
    await soon(() => shop.repo.show("timeout")).toBe("60");
    await card.ends("done");
    await showTab(page, "Overview");
    expect(await box.inputValue()).toBe("One more thing");
  });

  test("a split is edited on Needs you, or declined, and work is taken over, handed back and started from", async () => {
    const children = ["Walls", "Roof", "Pool"].map((title) => ({ title, body: `Build the ${title}.` }));
    const shop = await factory.project({
      manifest: { split_to_todo: false, plan_approval: "always", preflight: { enabled: true } },
      agent: {
        size: `[ $N -gt 2 ] || ${says({ verdict: "split", children })}`,
        implement: 'echo "$N" >>passes; [ $N != 1 ] || hold work',
      },
    });
    const [house, shed] = [await waitingCard(shop, "plan", "House"), await waitingCard(shop, "plan", "Shed")];
    const page = await open("/");
    const [first, second] = [waitOf(page, shop, house), waitOf(page, shop, shed)];
    await textOf(group(first, "The agent's plan")).toMatch(/3 cards.*Walls.*Build the Roof/s);
    await press(first, "Edit the plan");
    await press(first, "Leave out card 3");
    await first.getByLabel("Title of card 2").fill("Green roof");
    await expectAccessible(page, "split");
    await press(second, "Edit the plan");
    await second.getByLabel("Do not split it").check();
    await press(second, "Build it as one card");
    await eventually(() => shop.agent.holding("work"));
    await press(first, "Approve with my edits");
    await soon(async () => (await house.show()).job.children).toEqual([3, 4]);
    expect((await shop.at(4).show()).title).toBe("Green roof");

    await page.goto(cardPath(shop, shed));
    await press(page, "Take over");
    await press(page.getByRole("dialog"), "Take over");
    const { branch } = await shed.waitsOn("taken");
    expect(await page.getByLabel("Command that checks out the branch").inputValue()).toContain(branch);
    expect(shop.repo.git("show", `${branch}:passes`)).toBe("1");
    await expectAccessible(page, "taken");
    await press(page, "Resume");
    await press(page, "Discard");
    await press(page.getByRole("dialog"), "Discard");
    await press(page, "Start again from its work");
    await press(page, "Approve the plan");
    await press(page, "Merge");
    await soon(() => shop.repo.show("passes")).toBe("1\n2");
    await shed.ends("done");
  });
});
