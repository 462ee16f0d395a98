import { expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";

test.each([
  ["\n    /\n    /pricing", ["/", "/pricing"]],
  ["/ /pricing, /cart", ["/", "/pricing", "/cart"]],
  ["/search?q=green tea", ["/search?q=green%20tea"]],
])("pages: %j are %j", (typed, pages) => {
  const { manifest } = loadManifest(`preview:\n  command: npm start\n  pages: ${typed}\n`);
  expect(manifest.preview.pages).toEqual(pages);
});
