import { expect, test } from "vitest";
import { signInPath } from "../../core/formats/landing.ts";
import { LOST_PASSWORD } from "../compose/lost-password.ts";
import { alertIn, button, cardPath, press, region, soon, textOf } from "./panel.ts";

export function accessTests({ factory, link, visit, open, allow }) {
  test("without sign-in, pages lead to the instructions and the API is refused", async () => {
    const page = await visit(`${factory.url}/board?project=shop`);
    await textOf(page.locator("main")).toContain(`docker compose ${LOST_PASSWORD}`);
    for (const path of ["/", "/card?project=shop&id=1", "/board.html"]) {
      expect((await page.request.get(path)).url()).toBe(factory.url + signInPath(path));
    }
    expect((await page.request.post("/api/v1/actions/inbox")).status()).toBe(401);
    expect((await page.request.get("/api/v1/changes")).status()).toBe(401);
  });

  test("a link signs in once, and signing out ends that for good", async () => {
    // The page may be reading something as its session ends.
    allow(/status of 401/);
    const url = await link();
    const first = await visit(url);
    await textOf(first.locator("main")).toContain("beeverforge project add");

    const cookies = await first.context().cookies();
    await press(first, "Signed in as admin");
    await first.getByRole("menuitem", { name: "Sign out" }).click();
    await first.waitForURL("/sign-in");
    await first.goto(url);
    await textOf(alertIn(first)).toContain("has been used or has expired");
    await first.context().addCookies(cookies);
    expect((await first.request.post("/api/v1/actions/inbox")).status()).toBe(401);
  });

  test("a viewer can read but not act, and is sent to sign in once removed", async () => {
    allow(/status of 401/);
    await factory.act("person.set", { login: "only-viewer", role: "viewer" });
    const shop = await factory.project({ manifest: { validate: {} } });
    const card = await shop.card();
    const page = await visit(await link("only-viewer"));
    await page.goto(cardPath(shop, card));
    await textOf(region(page, "Needs you")).toContain("“Resume” takes the operator role.");
    expect(await button(page, "Resume").isDisabled()).toBe(true);
    expect(await button(page, "Stop job").count()).toBe(0);

    await factory.act("person.remove", { login: "only-viewer" });
    await card.act("card.edit", { title: "Not for her eyes" });
    await soon(() => page.url()).toBe(factory.url + signInPath(cardPath(shop, card)));
  });

  test("an unknown project or card is named", async () => {
    allow(/status of 404/);
    const shop = await factory.project();
    const page = await open("/board?project=nowhere");
    await textOf(alertIn(page)).toContain("nowhere");
    await page
      .getByRole("navigation", { name: "Main" })
      .getByRole("link", { name: shop.name, exact: true })
      .click();
    await textOf(page.locator("main")).toContain("No cards yet");
    await page.goto(cardPath(shop, { id: 99 }));
    await textOf(alertIn(page)).toContain("has no card 99");
  });
}
