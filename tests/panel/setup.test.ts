import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { startGithub } from "../support/github/index.ts";
import { startLinear } from "../support/linear/index.ts";
import { createRepository, MANIFEST } from "../support/repository.ts";
import { seriousIn } from "./axe.ts";
import { describeProject, fieldOf } from "./new-project.ts";
import { alertIn, button, press, region, sharedPanel, soon, textOf } from "./panel.ts";

/** With SCREENSHOTS=FOLDER, it also leaves pictures there. */
async function expectAccessible(page, name) {
  expect(await seriousIn(page)).toEqual([]);
  for (const width of process.env.SCREENSHOTS ? [390, 1280] : []) {
    await page.setViewportSize({ width, height: 720 });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${width}.png`), fullPage: true });
  }
}

async function expectMarked(page, label, words) {
  const state = (input) => ({
    invalid: input.ariaInvalid,
    focused: input === document.activeElement,
    words: document.getElementById(input.getAttribute("aria-describedby")?.split(" ")[0])?.textContent,
  });
  await soon(() => fieldOf(page, label).evaluate(state)).toEqual({
    invalid: "true",
    focused: true,
    words: expect.stringMatching(words),
  });
  expect(await alertIn(page).count()).toBe(1);
  expect(await page.locator("main").innerText()).not.toMatch(
    /The input of|Its fields|memoryMb|beeverforge [a-z]| --[a-z]/,
  );
}

/** The action is carried out, and its first reply never reaches the page. */
const loseReply = (page, action) =>
  page.route(`**/actions/${action}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });

describeWith(["chromium"], "setting a project up", () => {
  const { factory, open, allow } = sharedPanel();
  const stored = async ({ name }) => (await factory.act("project.list")).find((it) => it.name === name);
  const stepOf = (shop, step) => `/new-project?project=${shop.name}&step=${step}`;
  const set = ({ name }, settings) => factory.act("project.set", { name, ...settings });

  test("Add a project takes a separate tracker, with its key and the status that starts work", async () => {
    allow(/status of 40[039]/);
    const linear = await startLinear();
    onTestFinished(linear.stop);
    linear.workspace.addTeam("ENG");
    const { value } = linear.addKey(linear.workspace.addUser("factory"));
    const repo = createRepository(join(factory.dir, "code/planned"), { Makefile: "test:\n\ttrue\n" });
    const page = await open("/new-project");
    // The form has no field for another endpoint than Linear's own.
    await page.route("**/actions/project.add", (route) =>
      route.continue({ postData: { ...route.request().postDataJSON(), trackerUrl: linear.url } }),
    );
    await describeProject(page, { name: "planned", repo: repo.path, command: "true" });
    await fieldOf(page, "Separate tracker").selectOption("Linear");
    await fieldOf(page, "Place of the issues").fill("ENG");
    await fieldOf(page, "API key").fill(value);
    await fieldOf(page, "Who may start work").fill("members, group:ENG");
    await fieldOf(page, "Status that starts work").fill("Redy");
    await press(page, "Add the project");
    await textOf(page.locator("main")).toContain('no status "Redy"');
    await expectAccessible(page, "add-tracker");
    await fieldOf(page, "Status that starts work").fill("Ready for agent");
    await press(page, "Add the project");
    await button(page, "Commit to main").waitFor();
    expect(await stored({ name: "planned" })).toMatchObject({
      tracker: "linear",
      trackerRepo: "ENG",
      trackerPeople: ["members", "group:ENG"],
      startStatus: "Ready for agent",
    });
    await factory.act("project.remove", { name: "planned" });
  });

  test("Add a project marks its fields, takes ~/ and survives lost replies", async () => {
    allow(/status of 40[049]|ERR_FAILED/);
    const repo = createRepository(join(factory.dir, "code/caps"), { Makefile: "test:\n\ttrue\n" });
    const page = await open("/new-project");
    await describeProject(page, { name: "My Shop", repo: "~/code/caps", command: "true" });
    await press(page, "Add the project");
    await expectMarked(page, "Name", /^Use up to 50 lower-case letters/);
    await expectAccessible(page, "add-refused");
    await fieldOf(page, "Name").fill("caps");
    for (const [label, wrong, words, right] of [
      ["Command", " ", /^It is missing/, "true"],
      ["Repository", "team/caps", /choose “Hosted on: github”/, "~/code/caps"],
      ["Repository", "~/code/hats", /no repository at \/.*code\/hats/, "~/code/caps"],
    ]) {
      await fieldOf(page, label).fill(wrong);
      await press(page, "Add the project");
      await expectMarked(page, label, words);
      await fieldOf(page, label).fill(right);
    }

    await loseReply(page, "project.add");
    await press(page, "Add the project");
    await textOf(alertIn(page)).toContain("does not answer");
    await press(page, "Add the project");
    await loseReply(page, "project.propose");
    await press(page, "Commit to main");
    await press(page, "Commit");
    await button(page, "Prove the box").waitFor();
    expect([(await stored({ name: "caps" })).repo, repo.git("rev-list", "--count", "main")]).toEqual([
      repo.path,
      "2",
    ]);

    await page.getByRole("link", { name: "4. First card" }).click();
    await page.getByLabel("Title").fill(" ");
    await press(page, "Add to Backlog");
    await expectMarked(page, "Title", /\w/);
    await page.getByLabel("Title").fill("Sell caps");
    await loseReply(page, "card.create");
    await press(page, "Add to Backlog");
    await textOf(alertIn(page)).toContain("does not answer");
    await press(page, "Add to Backlog");
    await page.waitForURL("**/card?*");
    expect(await factory.act("card.list", { project: "caps" })).toHaveLength(1);
  });

  test("a token that is refused is marked and not stored, and a stored one is replaced only by choice", async () => {
    allow(/status of 40[39]/);
    const host = await startGithub();
    onTestFinished(host.stop);
    const { slug } = await host.repository("hosted", { "README.md": "A shop.\n" });
    const page = await open("/new-project");
    await describeProject(page, { name: "hosted", repo: `${host.url}/${slug}`, command: "true" });
    await fieldOf(page, "Hosted on").selectOption("github");
    const before = await factory.act("credential.list");
    await fieldOf(page, "Token").fill("a-wrong-token");
    await press(page, "Add the project");
    await expectMarked(page, "Token", /wrong or expired.*Nothing was stored/s);
    expect(await factory.act("credential.list")).toEqual(before);

    await factory.act("credential.set", { name: "GITHUB_TOKEN", value: "an-expired-token" });
    await fieldOf(page, "Token").fill(host.tokens.factory);
    await press(page, "Add the project");
    await expectMarked(page, "Token", /already a credential GITHUB_TOKEN/);
    await page.getByLabel("Replace the stored GITHUB_TOKEN").check();
    await expectAccessible(page, "add-token");
    await press(page, "Add the project");
    await fieldOf(page, MANIFEST).waitFor();
    await factory.act("credential.set", { name: "GITHUB_TOKEN", value: host.tokens.factory, replace: false });

    const other = await startGithub();
    onTestFinished(other.stop);
    await page.goto("/new-project");
    for (const [{ url }, label, words] of [
      [host, "Repository", /already takes the issues.*untick/s],
      [other, "Token", /not sent to.*Give a token for this server/s],
    ]) {
      await describeProject(page, { name: "second", repo: `${url}/${slug}`, command: "true" });
      await fieldOf(page, "Hosted on").selectOption("github");
      await press(page, "Add the project");
      await expectMarked(page, label, words);
    }
    await factory.act("project.remove", { name: "hosted" });
  });

  test("a project's settings mark the wrong field, on whichever tab it is", async () => {
    allow(/status of 400/);
    const shop = await factory.project();
    const page = await open(`/settings?edit=${shop.name}`);
    for (const [tab, label, wrong, words] of [
      ["Box", "Memory in MB", "", /^It is missing\.$/],
      ["Box", "Processes", "16.5", /^Give a whole number\.$/],
      ["Box", "Services", "{db", /^This is not JSON/],
      ["Box", "Credentials of gates", "A, 9x", /^Entry 2: Use letters/],
      ["Box", "Box runner", "far", /^There is no box runner of kind far/],
      ["Agent", "Command", "", /no command to run/],
      ["Repository", "Forge address", "example", /^Use an address that starts/],
    ]) {
      await page.getByRole("tab", { name: tab }).click();
      const right = await fieldOf(page, label).inputValue();
      await fieldOf(page, label).fill(wrong);
      await page.getByRole("tab", { name: "Roles" }).click();
      await press(page.getByRole("dialog"), "Save");
      await expectMarked(page, label, words);
      if (label === "Memory in MB") await expectAccessible(page, "settings-refused");
      await fieldOf(page, label).fill(right);
    }
  });

  test("no edit of a setting or of the cap is lost to a stale form", async () => {
    allow(/status of 409/);
    const shop = await factory.project();
    const page = await open(`/settings?edit=${shop.name}&setting=hosts`);
    const dialog = page.getByRole("dialog");
    await fieldOf(page, "Allowed hosts").fill("mine.example.test");
    await fieldOf(page, "CPUs").fill("3");
    await factory.act("project.allow-host", { name: shop.name, host: "theirs.example.test" });
    await Promise.all([
      set(shop, { model: "other" }),
      set(shop, { diskMb: 999 }),
      set(shop, { processes: 99 }),
    ]);
    await press(dialog, "Save");
    await expectMarked(page, "Allowed hosts", /changed this meanwhile/);
    await textOf(region(page, "Changed meanwhile")).toContain("It is now: theirs.example.test");
    await expectAccessible(page, "settings-overtaken");
    await press(page, "Drop my edit");
    await press(dialog, "Save");
    await dialog.waitFor({ state: "detached" });
    expect(await stored(shop)).toMatchObject({
      hosts: ["theirs.example.test"],
      cpus: 3,
      model: "other",
      diskMb: 999,
      processes: 99,
    });

    await page.getByLabel("Daily cap").fill("50");
    await factory.act("spending.cap", { usd: 5 });
    await press(page, "Save");
    await expectMarked(page, "Daily cap in US dollars", /meanwhile/);
    await expectAccessible(page, "cap-overtaken");
    expect((await factory.act("spending.today")).capUsd).toBe(5);
    await press(page, "Keep my edit");
    await press(page, "Save");
    await textOf(page.locator("main")).toContain("At $50.00");

    await page.goto(stepOf(shop, "repository"));
    await fieldOf(page, "Command").fill("mine");
    await set(shop, { command: "theirs" });
    await page.reload();
    await press(page, "Save and continue");
    await expectMarked(page, "Command", /changed this meanwhile/);
    await press(page, "Keep my edit");
    await press(page, "Save and continue");
    await soon(() => stored(shop)).toMatchObject({ command: "mine", model: "other" });
  });

  test("an old draft of the manifest is not proved as main, and overwrites nothing unseen", async () => {
    allow(/status of 409/);
    const shop = await factory.project();
    const page = await open(stepOf(shop, "manifest"));
    await fieldOf(page, MANIFEST).fill("validate:\n  test: echo lax\n");
    shop.setManifest({ validate: { test: "true", strict: "echo strict" } });
    const strict = shop.repo.show(MANIFEST);

    await page.goto(stepOf(shop, "box"));
    await textOf(page.locator("main")).toMatch(/Your draft differs.*gate strict.*Not checked/is);
    expect(await button(page, "Commit to main").count()).toBe(0);
    await page.getByRole("link", { name: "Your draft" }).click();
    await textOf(region(page, "Changed meanwhile")).toContain("strict: echo strict");
    expect(await button(page, "Commit to main").isDisabled()).toBe(true);
    await expectAccessible(page, "manifest-stale");

    await press(page, "Keep my edit");
    await press(page, "Commit to main");
    await textOf(region(page, "Changes")).toMatch(/- +strict: echo strict.*\+ +test: echo lax/s);
    await expectAccessible(page, "manifest-diff");
    expect(shop.repo.show(MANIFEST)).toBe(strict);
    shop.setManifest({ validate: { test: "echo stricter" } });
    await press(page, "Commit");
    await textOf(region(page, "Changed meanwhile")).toContain("echo stricter");
    expect(shop.repo.show(MANIFEST)).toContain("echo stricter");

    await page.goto("about:blank");
    const { problem: _, ...listed } = await stored(shop);
    await factory.act("project.remove", { name: shop.name });
    await factory.act("project.add", listed);
    await page.goto(stepOf(shop, "manifest"));
    await soon(() => fieldOf(page, MANIFEST).inputValue()).toContain("echo stricter");
  });

  test("doctor fails where no card could run, links to the remedy, and says what it left out", async () => {
    const shop = await factory.project({ settings: { command: "no-such-agent --yes" } });
    const untested = await factory.project({ manifest: "review_mode: off\n" });
    const doctor = ({ name }) => factory.cli(["doctor", name]);
    for (const [project, said] of [
      [
        shop,
        /failed +\S+ agent: Its command needs no-such-agent.*1 of \d+ checks failed.\nNot checked:\n.*gates/s,
      ],
      [untested, /failed +\S+ floor: .*1 of \d+ checks failed/s],
    ])
      expect(await doctor(project)).toMatchObject({ code: 1, stdout: expect.stringMatching(said) });

    const page = await open(stepOf(untested, "box"));
    await textOf(page.locator("main")).toMatch(/no test gate.*1 of \d+ checks failed/s);
    await page.goto("/settings/doctor");
    await textOf(region(page, shop.name)).toContain("needs no-such-agent");
    await textOf(region(page, "Not checked")).toContain("Whether setup and the gates pass");
    await expectAccessible(page, "doctor");
    await region(page, shop.name).getByRole("link", { name: "“Command”" }).click();
    await soon(() => page.evaluate(() => document.activeElement.value)).toBe("no-such-agent --yes");

    await set(shop, { command: "./made/agent" });
    shop.setManifest({ setup: ["mkdir made && cp /bin/true made/agent"] });
    await factory.act("pickup.pause", { project: shop.name });
    expect(await doctor(shop)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/No card starts now.*command names: \.\/made\/agent.*needs? attention/s),
    });
  });
});
