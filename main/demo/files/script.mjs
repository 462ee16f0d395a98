// The demo's tickets, and what its scripted agent writes for each: a file's text, or a function that edits it.

const cap = `    <li>
      <svg aria-hidden="true" viewBox="0 0 100 100"><path fill="#dc2626" d="M10 62a32 36 0 0 1 64 0l22 9q-3 7-16 5L58 68H10z"/></svg>
      Cap <b>$15</b>
    </li>
`;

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
- The home page shows the cap
`,
    plan: "Add the cap to the price list in routes/price.js and to the home page, with a test.",
    implement: {
      "routes/price.js": `const cents = { cap: 1500, mug: 900, shirt: 2200 };

export default (query) => ({ cents: cents[query.get("item")] ?? null });
`,
      "pages/index.html": (page) =>
        page.includes(cap) ? page : page.replace("  </ul>", () => `${cap}  </ul>`),
      "test/cap.test.js": testOf("a cap has its price", "/price?item=cap", "{ cents: 1500 }"),
    },
    report: {
      summary: "(Scripted.) Caps are on the home page and cost 1500 cents, and a test checks the price.",
      caveats: ["The shop counts no stock, so caps can be ordered as soon as this is released."],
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
  {
    title: "Take returns",
    todo: true,
    body: `The ticket leaves something open, so the agent asks. Any answer lets it go on.

## Acceptance criteria

- \`/returns\` answers how many days a customer has to return an item
`,
    plan: "Add routes/returns.js, with a test.",
    question: {
      text: "(Scripted.) How many days do customers have? Neither the ticket nor the code says. I would take 30.",
      // This work is kept while the question waits, which is also how the script knows that it has asked.
      files: { "routes/returns.js": "export default () => ({ days: null });\n" },
    },
    implement: {
      "routes/returns.js": "export default () => ({ days: 30 });\n",
      "test/returns.test.js": testOf("returns are taken for 30 days", "/returns", "{ days: 30 }"),
    },
    report: {
      summary: "(Scripted.) `/returns` answers 30 days, and a test checks it.",
      caveats: ["A script cannot read your answer, so it took 30 days whatever you said."],
    },
  },
];
