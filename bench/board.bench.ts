import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { sharedPanel } from "../tests/panel/panel.ts";
import { largeBoard } from "./large-board.ts";

const [READS, CHANGES] = [200, 40];
/** Longer than any timer of the panel, its stream's heartbeat included. */
const IDLE_SECONDS = Number(process.env.BENCH_IDLE_SECONDS ?? 70);

const { factory, open } = sharedPanel();

async function timed(count, measure) {
  const times = [];
  for (let n = 0; n < count; n++) times.push(await measure(n));
  times.sort((a, b) => a - b);
  const at = (share) => Math.round(times[Math.ceil(count * share) - 1]);
  return { "median (ms)": at(0.5), "p95 (ms)": at(0.95) };
}

const reads = (name, input, count = READS) =>
  timed(count, async () => {
    const start = performance.now();
    await factory.act(name, input);
    return performance.now() - start;
  });

/** From before the request until the frame after the new title is in the page. */
async function changeToPage(page, card, title) {
  const seen = await page.evaluateHandle((title) => {
    const at = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.body.textContent.includes(title)) return;
        observer.disconnect();
        requestAnimationFrame(() => resolve(Date.now()));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    return { at };
  }, title);
  await sleep(250);
  const start = Date.now();
  await card.act("card.edit", { title });
  return (await seen.evaluate(({ at }) => at)) - start;
}

test("a board of 10,000 cards", { timeout: 15 * 60_000 }, async () => {
  const shop = await largeBoard(factory);
  const project = shop.name;
  const results = {
    "board read": await reads("board", { project }),
    "board read with a search": await reads("board", { project, search: "basket 77" }),
    "releases read": await reads("releases", { project }, 20),
    "insights read, 30 days": await reads("insights", {}, 20),
  };

  const page = await open(`/board?project=${project}`);
  const first = Number(
    await page
      .getByRole("region", { name: "To do" })
      .locator("[data-card]")
      .first()
      .getAttribute("data-card"),
  );
  results["change to open page"] = await timed(CHANGES, (n) =>
    changeToPage(page, shop.at(first), `Change ${n}.`),
  );
  console.table(results);

  const paths = [
    "/",
    `/card?project=${project}&id=2`,
    `/releases?project=${project}`,
    "/insights",
    "/settings",
  ];
  for (const path of paths) await (await page.context().newPage()).goto(path);
  await sleep(10_000);
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  await sleep(IDLE_SECONDS * 1000);
  console.table({ "open pages": paths.length + 1, "idle seconds": IDLE_SECONDS, requests: requests.length });
  const idle = requests.length;
  // A page that had lost its stream would be silent too.
  await changeToPage(page, shop.at(first), "Still listening.");
  expect(requests.length).toBeGreaterThan(idle);
});
