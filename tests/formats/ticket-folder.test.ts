import { expect, test } from "vitest";
import { bodyOf, isTicketFile, loadFolder, readFolder } from "../../core/formats/tickets/folder.ts";
import { parseTicket } from "../../core/formats/tickets/ticket.ts";

const folder = (files) => readFolder(Object.entries(files).map(([name, text]) => ({ name, text })));
const others = { "cart.md": "# Cart", "Search and filter.md": "Text", "later/Café.md": "Text" };

test.each([
  ["Depends on cart.md", ["cart.md"]],
  ["**Depends on:** `CART.md`, #3 and café.md. See notes.md.", ["cart.md", "later/Café.md"]],
  ["Blocked by [the cart](./cart.md) and [x](Search%20and%20filter.md)", ["cart.md", "Search and filter.md"]],
  ["Depends on Search and filter.md", ["Search and filter.md"]],
  ["Depends on [[cart]]", ["cart.md"]],
  ["Depends on cart.md for the total", ["cart.md"]],
  ["Depends on later\\Cafe\u0301.md", ["later/Café.md"]],
  ["## Dependencies\n\n- [ ] cart (the basket)\n- Postgres 15\n- https://example.com/a.md", ["cart.md"]],
  ["---\ndepends_on: [cart, 3, 'later/café.md'] # a remark\n---\nText", ["cart.md", "later/Café.md"]],
  ['\ufeff---\r\ndepends_on:\r\n  - "cart.md"\r\n  - "#3"\r\n---\r\nText', ["cart.md"]],
  ["---\ndepends_on: []\n---\nIt no longer depends on cart.md\n```\nDepends on cart.md\n```", []],
])("%j depends on %j", (text, after) => {
  const { tickets, problems } = folder({ ...others, "a.md": text });
  expect([problems, tickets.find(({ file }) => file === "a.md").after]).toEqual([[], after]);
});

test("titles come from front matter, a heading or the name, and files go by number after what they need", () => {
  const { tickets } = folder({
    "10-pay_now.md": "# Goal\n\nPay",
    "2.md": '---\ntitle: "Cart: totals"\n---\n# Other',
    "1.md": "\n# Ship #\n\nDepends on 10-pay_now.md\n\n## Acceptance criteria\n- It ships\n```",
  });
  expect(tickets.map(({ title }) => title)).toEqual(["10 pay now", "Ship", "Cart: totals"]);
  expect(folder({ "a.md": "\x1b[1m# Pasted\x1b[0m" }).tickets[0].title).toBe("Pasted");
  expect(folder({ "a.md": "---\n\x1b[1mtitle: Pasted\x1b[0m\n---\nText" }).tickets[0].title).toBe("Pasted");
  expect(parseTicket(bodyOf(tickets[1], ["#8"]))).toMatchObject({ dependsOn: [8], criteria: ["It ships"] });
});

test("every fault of a folder is named with its file", () => {
  const { problems } = folder({
    "a.md": "Depends on b.md",
    "b.md": "Depends on a.md",
    "c.md": "---\ndepends_on: [gone, 7, same]\n---",
    "7.md": " \n",
    "x/same.md": `# ${"long ".repeat(70)}`,
    "y/same.md": "Text",
  });
  expect(problems).toEqual([
    "7.md: It is empty.",
    "c.md: It depends on gone, which is not among the files.",
    "c.md: It depends on 7. Write 7.md for the file, or #7 for the card.",
    "c.md: It depends on same, which could be x/same.md or y/same.md.",
    "x/same.md: Its title has more than 300 characters.",
    "a.md: It is in a dependency cycle: a.md → b.md → a.md.",
  ]);
});

test("only tickets are taken, a binary one is named, and too many are not read", async () => {
  const names = ["a.MD", "b/c.markdown", "README.md", ".git/a.md", "._a.md", "a.txt"];
  expect(names.filter(isTicketFile)).toEqual(["a.MD", "b/c.markdown"]);
  const binary = { name: "logo.md", size: 3, bytes: async () => Uint8Array.of(0, 1, 2) };
  await expect(loadFolder([binary])).rejects.toThrow("logo.md: The file is binary");
  await expect(loadFolder(Array(201).fill(binary))).rejects.toThrow("at most 200 files");
});
