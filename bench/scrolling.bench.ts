import { expect, test } from "vitest";
import { cardPath, sharedPanel } from "../tests/panel/panel.ts";

const FRAMES = 600;
/** One and a half frames of a 60 Hz screen, so at least one was missed. */
const LATE_MS = 25;
const LINES = 5000;

const { factory, open } = sharedPanel();

/** Runs in the page. Scrolls by `step` pixels in each frame, and looks at what the middle of the view shows. */
async function scroll({ selector, step, frames }) {
  const view = selector ? document.querySelector(selector) : document.scrollingElement;
  const box = selector ? view.getBoundingClientRect() : new DOMRect(0, 0, innerWidth, innerHeight);
  const nextFrame = () => new Promise(requestAnimationFrame);
  const [gaps, seen] = [[], []];
  for (let last = await nextFrame(); gaps.length < frames; ) {
    view.scrollTop += step;
    const now = await nextFrame();
    gaps.push(now - last);
    last = now;
    const at = document.caretPositionFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    seen.push(at?.offsetNode.nodeType === Node.TEXT_NODE ? at.offsetNode.data + at.offset : "");
  }
  return { gaps, blank: seen.filter((it) => !it).length, places: new Set(seen).size };
}

async function measure(page, options) {
  const { gaps, blank, places } = await page.evaluate(scroll, { frames: FRAMES, ...options });
  // A view that stood still would be smooth too.
  expect(places).toBeGreaterThan(FRAMES / 4);
  gaps.sort((a, b) => a - b);
  return {
    "p95 frame (ms)": Math.round(gaps[Math.ceil(FRAMES * 0.95) - 1]),
    "longest (ms)": Math.round(gaps.at(-1)),
    "late frames": gaps.filter((gap) => gap > LATE_MS).length,
    "blank frames": blank,
  };
}

async function opened(path, text) {
  const start = performance.now();
  const page = await open(path);
  await page.getByText(text).first().waitFor();
  return { page, "opens in (ms)": Math.round(performance.now() - start) };
}

test("a log of 50 MB and a diff of 5,000 lines", { timeout: 15 * 60_000 }, async () => {
  const print = (lines) => `seq -f 'line %.0f ${"of a long and rather dull build ".repeat(3)}' ${lines}`;
  const code = `seq -f 'export const price%.0f = (item: Item): number => Math.round(item.net * 1.2) + "tax".length;'`;
  const shop = await factory.project({
    manifest: { validate: { test: `${print(100_000)}; echo the last line` } },
    agent: { implement: `${print(380_000)}; ${code} ${LINES} >prices.ts` },
  });
  const card = await shop.card();
  await card.waitsOn("merge");
  const { parts } = await card.act("card.log-parts");
  const megabytes = parts.reduce((sum, { units }) => sum + units, 0) / 1e6;
  expect(megabytes).toBeGreaterThan(50);

  const results = {};
  const { page, ...log } = await opened(`${cardPath(shop, card)}&tab=log`, /line 100000 /);
  const selector = "[role=log]";
  await page.locator(selector).scrollIntoViewIfNeeded();
  results["log, 40 px a frame"] = { ...log, ...(await measure(page, { selector, step: -40 })) };
  await page.locator(selector).evaluate((it) => it.scrollTo(0, it.scrollHeight / 2));
  await page
    .getByText(/line (?!100000)\d{6} /)
    .first()
    .waitFor();
  results["log, 120 px a frame"] = await measure(page, { selector, step: 120 });

  const { page: _, ...diff } = await opened(`${cardPath(shop, card)}&tab=diff`, "price1");
  results["diff, 40 px a frame"] = { ...diff, ...(await measure(page, { step: 40 })) };
  results["diff, 120 px a frame"] = await measure(page, { step: 120 });
  console.log(`The log has ${megabytes.toFixed(1)} MB. Each row is ${FRAMES} frames.`);
  console.table(results);
});
