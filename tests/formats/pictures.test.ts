import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { judgePage } from "../../core/policy/pages/verdict.ts";
import { sizeOf } from "../../functions/pictures/bitmap.ts";
import { changedAreas } from "../../functions/pictures/difference.ts";
import { tools } from "../../sandbox/toolbox/tools.ts";

/** A picture 100 pixels wide, in which each row has its own shade. */
const striped = (shades) => ({
  width: 100,
  height: shades.length,
  data: Buffer.concat(shades.map((shade) => Buffer.alloc(400, shade))),
});
const shades = Array.from({ length: 200 }, (_, row) => row);

test("one pixel that is one shade off is marked, and two far apart are two areas", () => {
  const after = striped(shades);
  after.data[(20 * 100 + 50) * 4]++;
  after.data[(150 * 100 + 99) * 4]++;
  expect(changedAreas(striped(shades), after, 1, false)).toEqual([
    { x: 44, y: 14, width: 13, height: 13 },
    { x: 93, y: 144, width: 7, height: 13 },
  ]);
});

test("rows that were put in or taken out are marked, and not all that has moved below them", () => {
  const longer = striped(shades.toSpliced(50, 0, 255, 255));
  expect(changedAreas(striped(shades), longer, 1, false)).toEqual([{ x: 0, y: 44, width: 100, height: 14 }]);
  expect(changedAreas(longer, striped(shades), 1, false)).toEqual([{ x: 0, y: 44, width: 100, height: 13 }]);
});

test("two pictures that were cut at different heights do not differ by that", () => {
  expect(changedAreas(striped(shades), striped(shades.slice(0, 100)), 1, true)).toEqual([]);
});

test("what is no PNG, or claims a huge size, is never decoded", () => {
  const png = PNG.sync.write(new PNG({ width: 3, height: 2 }));
  expect([sizeOf(png), sizeOf(Buffer.from("<svg></svg>".repeat(9)))]).toEqual([
    { width: 3, height: 2 },
    null,
  ]);
  png.writeUInt32BE(2 ** 30, 20);
  expect(sizeOf(png)).toBeNull();
});

const visit = (status, errors = []) => ({
  screen: "desktop",
  status,
  errors,
  picture: status && { file: 1, width: 1, height: 1, text: "" },
  reason: status ? null : "it hangs",
});
const judged = (before, after) =>
  judgePage("/", [{ before, after, difference: { changed: false, areas: [] } }], "why");

test.each([
  [200, 200, "unchanged"],
  [200, 404, "broken"],
  [200, 500, "broken"],
  [404, 500, "broken"],
  [null, 500, "broken"],
  [200, null, "broken"],
  [null, null, "broken"],
  [404, 200, "new"],
  [500, 200, "changed"],
  [null, 200, "uncompared"],
  [500, 500, "failing"],
  [404, 404, "failing"],
])("a page that answered %s and now answers %s is %s", (was, is, state) => {
  const { page, fault } = judged(visit(was), visit(is));
  expect([page.state, fault !== null]).toEqual([state, state === "broken"]);
});

test.each([
  ["at f (/assets/index-BxT3k_9a.js:1:2033)", "at f (/assets/index-Cq81LmZp.js:1:2101)", false],
  ["at /deps/react.js?v=1a2b3c4d:10:5", "at /deps/react.js?v=99ffee00:12:5", false],
  ["Timed out after 31 ms at 1798761600123", "Timed out after 7 ms at 1798761699001", false],
  ["status of 404: /api/cart", "status of 500: /api/cart", true],
  ["status of 404: /api/cart", "status of 404: /api/user", true],
  ["status of 404: /shop-checkout.js", "status of 404: /shop-payments.js", true],
  ["status of 404: /img/1001.png", "status of 404: /img/1002.png", true],
])("beside the base's error %j, %j is new: %s", (old, now, isNew) => {
  expect(judged(visit(200, [old]), visit(200, [now])).page.errors).toEqual(isNew ? [now] : []);
});

test("the installed browser and font are the toolbox's, so that neither the demo nor a test downloads them", () => {
  const { devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const parts = tools.chromium.parts("linux-x64");
  expect(parts.map(({ npmPackage }) => devDependencies[npmPackage])).toEqual(
    parts.map(({ version }) => version),
  );
  expect(() => tools.chromium.parts("linux-arm64")).toThrow("no Chromium for linux-arm64");
});
