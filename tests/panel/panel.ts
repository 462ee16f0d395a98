import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { openBrowser } from "../support/browser.ts";
import { sharedFactory } from "../support/factory.ts";

/** The limit only keeps a broken test from hanging. */
export const soon = (look) => expect.poll(look, { timeout: 60_000 });

export const textOf = (locator) => soon(() => locator.innerText());
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const press = (within, name) => button(within, name).click();
export const alertIn = (page) => page.locator("main").getByRole("alert");
export const cardPath = (shop, card) => `/card?project=${shop.name}&id=${card.id}`;

/** A factory and a browser for a suite. Every test fails on a console error that it has not allowed. */
export function usePanel() {
  const factory = sharedFactory();
  let browser = null;
  let pages = [];
  let allowed = [];
  beforeAll(async () => {
    browser = await openBrowser();
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(pages.map((page) => page.context().close()));
    const problems = browser.problems.splice(0).filter((text) => !allowed.some((it) => it.test(text)));
    pages = [];
    allowed = [];
    expect(problems).toEqual([]);
  });

  async function visit(url, options) {
    pages.push(await browser.visit(url, options));
    return pages.at(-1);
  }

  return {
    factory,
    visit,
    /** Chromium logs every refused request as an error. */
    allow: (pattern) => allowed.push(pattern),
    /** A page at `path`, signed in. `prepare` gets the page before that. */
    async open(path, { login, prepare, ...options } = {}) {
      const page = await visit("about:blank", { baseURL: factory.url, ...options });
      await page.request.get((await factory.act("sign-in-link", { login })).url);
      await prepare?.(page);
      await page.goto(path);
      return page;
    },
  };
}
