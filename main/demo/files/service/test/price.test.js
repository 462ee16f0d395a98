import assert from "node:assert/strict";
import { test } from "node:test";
import { handle } from "../app.js";

test("a shirt has its price", async () => {
  assert.deepEqual((await handle("/price?item=shirt")).body, { cents: 2200 });
});

test("an unknown path is not found", async () => {
  assert.equal((await handle("/nothing")).status, 404);
});
