import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { openBrowser } from "../support/browser.ts";
import { sharedFactory } from "../support/factory.ts";

/** The limit only keeps a broken test from hanging. */
export const soon = (look) => expect.poll(look, { timeout: 60_000 });

export const textOf = (locator) => soon(() => locator.innerText());
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const linkTo = (page, name) => page.getByRole("link", { name, exact: true });
export const press = (within, name) => button(within, name).click();
export const alertIn = (page) => page.locator("main").getByRole("alert");
export const cardPath = (shop, card) => `/card?project=${shop.name}&id=${card.id}`;

/** Gives the tab that the card's button opens. */
export async function openPreview(page) {
  const [tab] = await Promise.all([page.context().waitForEvent("page"), press(page, "Open preview")]);
  return tab;
}

export const PASSWORD = "lantern orchard gravel";

/**
 * Goes through the dialog that production raises. A person without a password chooses `PASSWORD` there, which signs
 * their other browsers out. Chromium logs the refusal before the dialog, so allow `/status of 403/`.
 */
export async function signInAgain(page, password = PASSWORD) {
  const dialog = page.getByRole("dialog", { name: "Sign in again" });
  await dialog.getByLabel("password").fill(password);
  await press(dialog, "Continue");
  await dialog.waitFor({ state: "detached" });
}

/** A factory and a browser for a suite. Every test fails on a console error that it has not allowed. */
export function sharedPanel(options) {
  const factory = sharedFactory(options);
  const link = async (login) => (await factory.act("sign-in-link", { login })).url;
  const strangers = [];
  const allowed = [];
  let browser = null;
  // A new page costs more than most tests do, so they share the admin's.
  let page = null;

  beforeAll(async () => {
    browser = await openBrowser();
    page = await browser.visit(await link());
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(strangers.splice(0).map((stranger) => stranger.context().close()));
    await page.goto("about:blank");
    await page.unrouteAll();
    await factory.sql`update browser_sessions set confirmed_at = null`;
    const patterns = allowed.splice(0);
    expect(browser.problems.splice(0).filter((text) => !patterns.some((it) => it.test(text)))).toEqual([]);
  });

  return {
    factory,
    link,
    /** Chromium logs every refused request as an error. */
    allow: (pattern) => allowed.push(pattern),
    /** The admin's page at `path`. `prepare` gets the page before that. */
    async open(path, { width = 1280, prepare } = {}) {
      await page.setViewportSize({ width, height: 720 });
      await prepare?.(page);
      await page.goto(path);
      return page;
    },
    /** Another browser, which is not signed in. */
    async visit(url, options) {
      strangers.push(await browser.visit(url, options));
      return strangers.at(-1);
    },
  };
}
