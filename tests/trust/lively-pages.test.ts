import { expect, test } from "vitest";
import { addSite, page, pagesOf } from "../pictures/site.ts";
import { sharedFactory } from "../support/factory.ts";

const factory = sharedFactory();
const app = (code) => `<!doctype html><div id="root"></div><script>${code}</script>`;

/** Its requests keep the picture waiting until a second has passed, after which the interval would change the page. */
const lively = page(`<progress></progress><p id="said"></p><script>
  said.textContent = [crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(2))].join(" ");
  if (crypto.randomUUID() === crypto.randomUUID()) said.textContent = performance.now();
  setInterval(() => said.append(performance.now()), 1000);
  const busy = setInterval(() => fetch("/dot.svg"), 200);
  setTimeout(() => clearInterval(busy), 1200);
</script>`);

test("a lively page is unchanged, and one whose script dies holds the merge", async () => {
  const shown = app('root.textContent = "Tea"');
  const shop = await addSite(factory, {
    pages: ["/lively", "/dies", "/emptied"],
    before: { "lively.html": lively, "dies.html": shown, "emptied.html": shown },
    after: { "dies.html": app("missing()"), "emptied.html": app("") },
    manifest: { merge_policy: "auto" },
  });
  const card = await shop.card();
  const { wait } = await card.waitsOn("merge");
  expect(await pagesOf(card)).toMatchObject({
    "/lively": { state: "unchanged", notes: [] },
    "/dies": { state: "broken" },
    "/emptied": { state: "changed" },
  });
  expect(wait.message).toContain("/dies has lost all its text, and has a new error");
});
