import { expect, test } from "vitest";
import { startDeployer } from "../support/deployer.ts";
import { alertIn, button, cardPath, PASSWORD, press, region, signInAgain, soon, textOf } from "./panel.ts";

export function peopleTests({ factory, link, visit, allow }) {
  async function comeByLink(login, role) {
    await factory.act("person.set", { login, role });
    return visit(await link(login));
  }

  /** As the page's own script could ask, whatever its buttons offer. */
  const statusOf = (page, name, input) =>
    page.evaluate(
      async ([path, body]) => (await fetch(path, { method: "POST", body })).status,
      [`/api/v1/actions/${name}`, JSON.stringify(input)],
    );

  test("each role can do only what it should", async () => {
    allow(/status of 403/);
    const deployer = await startDeployer();
    const shop = await factory.project({
      manifest: { environments: deployer.environments(), prod_approvers: ["as-approver"] },
      agent: { adjust: "echo louder >hello.txt" },
    });
    deployer.follow(shop.repo);
    const card = await shop.card();
    const on = { project: shop.name, card: card.id };
    const pages = {};
    const abilities = {};
    await card.waitsOn("merge");
    for (const role of ["viewer", "operator", "approver", "admin"]) {
      const page = await comeByLink(`as-${role}`, role);
      pages[role] = page;
      await page.goto("/settings/people");
      await page.getByRole("navigation", { name: "Settings" }).waitFor();
      const manages = !(await page.getByText("This takes the admin role").isVisible());
      await page.goto(cardPath(shop, card));
      await button(page, `Signed in as as-${role}`).waitFor();
      abilities[role] = {
        adjusts: await button(page, "Ask for changes").isEnabled(),
        merges: await button(page, "Merge").isEnabled(),
        manages,
        writesAnyway: await statusOf(page, "card.create", { project: shop.name, title: role }),
        managesAnyway: await statusOf(page, "person.set", { login: `by-${role}`, role: "viewer" }),
      };
    }
    expect(abilities).toEqual({
      viewer: { adjusts: false, merges: false, manages: false, writesAnyway: 403, managesAnyway: 403 },
      operator: { adjusts: true, merges: false, manages: false, writesAnyway: 200, managesAnyway: 403 },
      approver: { adjusts: true, merges: true, manages: false, writesAnyway: 200, managesAnyway: 403 },
      admin: { adjusts: true, merges: true, manages: true, writesAnyway: 200, managesAnyway: 200 },
    });
    const { viewer, operator, approver, admin } = pages;
    expect(await statusOf(viewer, "answer", { ...on, option: "discard" })).toBe(403);
    expect(await statusOf(operator, "answer", { ...on, option: "merge" })).toBe(403);
    await viewer.close();

    await operator.getByLabel("Note").fill("Louder");
    await press(operator, "Ask for changes");
    await soon(() => shop.agent.prompt("adjust")).toContain("Louder");
    await textOf(region(approver, "Needs you")).toContain((await card.waitsOn("merge")).head.slice(0, 10));
    await press(approver, "Merge");
    expect(await button(operator, "Approve the release").isDisabled()).toBe(true);
    expect(await statusOf(operator, "answer", { ...on, option: "approve" })).toBe(403);
    await textOf(admin.locator("main")).toContain("“Approve the release” is for as-approver");
    expect(await button(admin, "Approve the release").isDisabled()).toBe(true);
    expect(await statusOf(admin, "answer", { ...on, option: "reject" })).toBe(403);

    await press(approver, "Approve the release");
    await press(approver.getByRole("dialog"), "Cancel");
    await textOf(alertIn(approver)).toContain("Nothing was done");
    await card.waitsOn("promote");
    await press(approver, "Approve the release");
    await signInAgain(approver);
    await soon(async () => (await card.show()).job.outcome).toBe("done");
    expect(shop.repo.git("tag", "--list", "-n9")).toContain("Approved by as-approver");
    expect(shop.repo.show("hello.txt")).toBe("louder");
  });

  test("an admin invites a person, who joins, changes their password, makes a token and is removed", async () => {
    allow(/status of 40[134]/);
    const admin = await comeByLink("host", "admin");
    await admin.goto("/settings/people");
    await press(admin, "Invite");
    await admin.getByLabel("Login").fill("guest");
    await admin.getByLabel("Role", { exact: true }).selectOption("approver");
    await press(admin, "Make the link");
    await signInAgain(admin);
    const url = await admin.getByRole("textbox", { name: "Link" }).inputValue();
    await press(admin, "Done");
    await textOf(region(admin, "Unused links")).toContain("Invited as approver");

    const guest = await visit(url);
    await guest.getByLabel("New password").fill(PASSWORD);
    await guest.keyboard.press("Enter");
    await guest.waitForURL("/");
    await guest.goto("/settings/account");
    const changed = "copper meadow whistle";
    await guest.getByLabel("Current password").fill(PASSWORD);
    await guest.getByLabel("New password").fill(changed);
    await press(guest, "Save password");
    await guest.getByText("Your password is saved.").waitFor();
    await guest.goto(url);
    await textOf(alertIn(guest)).toContain("has been used");

    await guest.context().clearCookies();
    await guest.goto("/settings/tokens");
    await guest.getByLabel("Login").fill("guest");
    await guest.getByLabel("Password").fill(PASSWORD);
    await press(guest, "Sign in");
    await textOf(alertIn(guest)).toContain("The login or the password is wrong");
    await guest.getByLabel("Password").fill(changed);
    await press(guest, "Sign in");
    await press(guest, "New token");
    await guest.getByLabel("Name").fill("<b>Releases</b>");
    await guest.getByLabel("Scope").selectOption("release");
    await press(guest, "Make the token");
    await signInAgain(guest, changed);
    const token = await guest.getByRole("textbox", { name: "Token" }).inputValue();
    expect((await factory.act("status", {}, token)).scopes).toContain("release");
    await press(guest, "Done");
    await press(guest, "Revoke <b>Releases</b>");
    await press(guest, "Revoke the token");
    await textOf(guest.locator("main")).toContain("No tokens yet");
    await expect(factory.act("status", {}, token)).rejects.toThrow("revoked");

    await press(admin, "Change role of guest");
    await admin.getByLabel("Role", { exact: true }).selectOption("viewer");
    await press(admin, "Save role");
    await textOf(button(guest, "Signed in as guest")).toContain("viewer");
    await press(admin, "More for guest");
    await admin.getByRole("menuitem", { name: "Remove" }).click();
    await press(admin, "Remove guest");
    await guest.waitForURL(/\/sign-in/);
  });
}
