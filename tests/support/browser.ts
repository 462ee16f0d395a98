import { chromium } from "playwright-core";
import { component } from "./components.ts";

const featuresOff = [
  // Chromium renders these hidden pages for each window, at ten times the cost of a blank one.
  ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"],
  // This list replaces Playwright's own, so those of its entries that keep Chromium off the network follow.
  ["AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"],
  ["OptimizationHints", "PreconnectToSearch", "SkipListAccountsWithoutGaiaCookies", "Translate"],
  // So does the one that would delay input after a navigation.
  ["PaintHolding"],
];

const args = [
  `--disable-features=${featuresOff.flat()}`,
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/**
 * Headless Chromium. Each `visit` is another person's browser, with cookies of its own.
 *
 * @example
 * const browser = await openBrowser();
 * const page = await browser.visit((await factory.act("sign-in-link")).url);
 * await page.goto("/board?project=shop");
 * expect(browser.problems).toEqual([]);
 * await browser.close();
 */
export async function openBrowser() {
  const browser = await chromium.launch({ executablePath: component("chromium"), args });
  const problems = [];
  return {
    /** Console errors, which include CSP violations and failed requests, and uncaught exceptions. */
    problems,
    /** `options` are those of a Playwright context, such as `viewport`. */
    async visit(url, options = {}) {
      const context = await browser.newContext({ baseURL: new URL(url).origin, ...options });
      context.setDefaultTimeout(60_000);
      context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
      context.on("weberror", (failure) => problems.push(String(failure.error())));
      const page = await context.newPage();
      await page.goto(url);
      return page;
    },
    close: () => browser.close(),
  };
}
