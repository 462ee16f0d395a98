// The demo's tickets, and what its scripted agent writes for each.

const testOf = (name, path, body) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { handle } from "../app.js";

test(${JSON.stringify(name)}, async () => {
  assert.deepEqual((await handle(${JSON.stringify(path)})).body, ${body});
});
`;

export const script = [
  {
    title: "Work out the shipping cost",
    todo: true,
    body: `## Objective

Customers see what shipping costs before they pay.

## Acceptance criteria

- \`/shipping?cents=N\` answers 490 cents for small orders
- Shipping is free from 5000 cents on
`,
    plan: "Add routes/shipping.js, and test it right at the threshold.",
    implement: {
      // Wrong at the threshold, on purpose: this is the ticket that needs a repair.
      "routes/shipping.js": `export default (query) => ({ cents: Number(query.get("cents")) > 5000 ? 0 : 490 });\n`,
      "test/shipping.test.js": testOf(
        "shipping is free from 5000 cents on",
        "/shipping?cents=5000",
        "{ cents: 0 }",
      ),
    },
    repair: {
      "routes/shipping.js": `export default (query) => ({ cents: Number(query.get("cents")) >= 5000 ? 0 : 490 });\n`,
    },
  },
  {
    title: "Sell caps",
    todo: true,
    body: `Prices are a protected path, so a person merges this one.

## Acceptance criteria

- \`/price?item=cap\` answers 1500 cents
`,
    plan: "Add the cap to the price list in routes/price.js, with a test.",
    implement: {
      "routes/price.js": `const cents = { cap: 1500, mug: 900, shirt: 2200 };

export default (query) => ({ cents: cents[query.get("item")] ?? null });
`,
      "test/cap.test.js": testOf("a cap has its price", "/price?item=cap", "{ cents: 1500 }"),
    },
  },
  {
    title: "Greet customers by name",
    todo: true,
    body: `## Acceptance criteria

- \`/greeting?name=Bee\` answers "Hello, Bee!"
`,
    plan: "Add routes/greeting.js, with a test.",
    implement: {
      "routes/greeting.js": `export default (query) => ({ text: ["Hello, ", query.get("name") ?? "there", "!"].join("") });\n`,
      "test/greeting.test.js": testOf(
        "a customer is greeted by name",
        "/greeting?name=Bee",
        '{ text: "Hello, Bee!" }',
      ),
    },
  },
  {
    title: "Show the opening hours",
    todo: false,
    body: `Move this card to To do, and watch it go.

## Acceptance criteria

- \`/hours\` answers that the shop opens at 9 and closes at 18
`,
    plan: "Add routes/hours.js, with a test.",
    implement: {
      "routes/hours.js": "export default () => ({ opens: 9, closes: 18 });\n",
      "test/hours.test.js": testOf("the hours are shown", "/hours", "{ opens: 9, closes: 18 }"),
    },
  },
];
