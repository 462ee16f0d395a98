import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseTicket } from "../../core/formats/tickets/ticket.ts";

const sample = readFileSync(new URL("samples/ticket.txt", import.meta.url), "utf8");
const criteria = (body) => parseTicket(body).criteria;

test.each([
  ["as written", sample],
  ["with a BOM and CRLF", `\ufeff${sample.replaceAll("\n", "\r\n")}`],
  ["with CR", sample.replaceAll("\n", "\r")],
  ["with trailing spaces", sample.replaceAll("\n", "  \n")],
  ["with non-breaking spaces", sample.replaceAll(" ", "\u00a0")],
  ["indented", sample.replace(/^/gm, "    ")],
])("a full ticket is read %s", (_, body) => {
  expect(parseTicket(body, "Coupons")).toEqual({
    objective: "Let a customer use the café's coupon at checkout.",
    criteria: ["A valid coupon lowers the total, and the receipt shows it", "An expired coupon is refused"],
    inScope: ["The checkout page"],
    outOfScope: ["Gift cards"],
    dependsOn: [3, 4, 7],
    dependsOnIssues: [],
    remarks: [],
  });
});

describe("the objective", () => {
  test.each([
    ["", "Title", "Title"],
    ["# Heading\n\nText", "Title", "Title"],
    ["# Heading\n\nText", " ", "Heading"],
    ["One\nparagraph\n\nAnother", undefined, "One paragraph"],
    ["## Context\n\nIt is slow.\n## Goal\n", undefined, "It is slow."],
    ["**Goal:** Ship it\n\nMore talk", "Title", "Ship it"],
    ["Objetivo: Cobrar\nCriterios de aceptación:\n- a", "Title", "Cobrar"],
    ["## Goal\nFirst.\n\nSecond:\n- a\n### Detail\nNo", "Title", "First.\n\nSecond:\n- a"],
    ["### Goal\n\n_No response_", "Title", "Title"],
    ["# Goal tracking\nText", undefined, "Goal tracking"],
    ["", undefined, ""],
  ])("of %j with the title %j is %j", (body, title, objective) => {
    expect(parseTicket(body, title).objective).toBe(objective);
  });
});

describe("criteria", () => {
  test.each([
    "# Acceptance criteria",
    "###### ACCEPTANCE CRITERIA ##",
    "##Acceptance Criteria",
    "## 2. ✅ Acceptance criteria (required):",
    "**Definition of done**",
    "__Definition of Done:__",
    "acceptance criteria:",
    "Acceptance criteria",
    "Acceptance criteria\n---",
    "h2. Acceptance criteria",
    "## Completion criteria",
    "**Success Criteria:**",
    "### Exit criteria for the beta",
    "## Functional acceptance criteria",
    "## Acceptance Criteria / Definition of Done",
    "Conditions of satisfaction:",
    "## Criterios de éxito",
    "## Criterios de aceptación",
    "## Criterios de aceptacion",
    "**Critérios de aceite**:",
    "## Critérios de aceitação".normalize("NFD"),
  ])("are found under %j", (heading) => {
    expect(criteria(`- not this\n\n${heading}\n- a\n- b\n\nOut of scope:\n- nor this`)).toEqual(["a", "b"]);
  });

  test.each([
    ["- a\n* b\n+ c\n1. d\n2) e\n- [ ] f\n- [X] g\n• h\n[ ] i", [..."abcdefghi"]],
    ["- one\n  wrapped\nlazily\n\n  and more\n- two", ["one wrapped lazily and more", "two"]],
    ["- Errors:\n  - empty\n  - long\n- two", ["Errors: empty; long", "two"]],
    ["- the\n  goal: stays here", ["the goal: stays here"]],
    ["All of these hold:\n- a\n\nThanks!", ["a"]],
    ["### Web\n- a\n**API**\n- b\n## Hints\n- c", ["a", "b"]],
    ["- a\n\nNotes:\n- b", ["a"]],
    ["- a\n\nNotes: soon\n\n- b", ["a", "b"]],
    ["It adds up.\n\nIt is fast.", ["It adds up.", "It is fast."]],
    ["<!--\n- sample\n-->\n- `a <b>` **c** <!-- hint -->\n- [ ]\n- TBD\n***", ["`a <b>` **c**"]],
    ["- a\n```sh\n# Out of scope\n- no\n```\n- b", ["a", "b"]],
  ])("%j gives %j", (section, expected) => {
    expect(criteria(`## Acceptance criteria\n${section}`)).toEqual(expected);
  });

  test("a bold or colon-ended section ends at the next line like it", () => {
    expect(criteria("**Acceptance criteria**\nThese hold:\n- a\n\n**Hints**\n- b")).toEqual(["a"]);
    expect(criteria("Acceptance criteria:\n- a\nHints:\n- b")).toEqual(["a"]);
  });

  test.each(["```\n## Acceptance criteria\n- a\n```", "~~~~\n~~~\nAcceptance criteria:\n- a", "- a\n- b"])(
    "%j has none",
    (body) => {
      expect(criteria(body)).toEqual([]);
    },
  );

  const two = ["Scenario: A Given x When y Then z And w", "Scenario: B Given p Then q"];
  test.each([
    ["Scenario: A\n  Given x\n  When y\n  Then z\n  And w\nScenario: B\nGiven p\nThen q", two],
    [
      "```gherkin\nFeature: F\n  Scenario: A\n    Given x\n    When y\n    Then z\n    And w\n\n  Scenario: B\n    Given p\n    Then q\n```",
      two,
    ],
    [
      "### Scenario: A\n\n- **Given** x\n- **When** y\n- Then z\n- And w\n\n**Scenario: B**\nGiven p\nThen q",
      two,
    ],
    ["Given x\nWhen y\nThen z\nGiven p\nThen q", ["Given x When y Then z", "Given p Then q"]],
    ["- Given x, then z\n- When y, then q\n- Plain", ["Given x, then z", "When y, then q", "Plain"]],
    ["- Given x it works\n- Given y it fails", ["Given x it works", "Given y it fails"]],
    [
      "Escenario: A\nDado x\nEntonces z\n\nCenário: B\nDado p\nEntão q",
      ["Escenario: A Dado x Entonces z", "Cenário: B Dado p Então q"],
    ],
  ])("each Gherkin scenario is one (%#)", (section, expected) => {
    expect(criteria(`## Acceptance criteria\n${section}`)).toEqual(expected);
  });

  test("a whole scenario needs no heading", () => {
    expect(criteria("Scenario: it rains\n\nScenario: B\nGiven p\nThen q")).toEqual([two[1]]);
  });
});

test.each([
  ["---\ndepends_on: [3, 4]\n---\nText", [3, 4]],
  ["---\ntitle: a: b\ndepends_on:\n  - 3\n  - '#4' # not 5\nlabels:\n  - 6\n---", [3, 4]],
  ["---\ndepends_on: [#3, #4]\n---", [3, 4]],
  ["---\ndepends_on: 3\n---\nDepends on #3", [3]],
  ["---\nDepends on #3\n---", [3]],
  ["- **Blocked by:** #3 (login), #4 and #5. See #6.", [3, 4, 5]],
  ["Small change. Depends on [#3](https://example.com/3)", [3]],
  ["Depende de #3 y #4\nBloqueado por #5", [3, 4, 5]],
  ["## Depends on\n- #3\n- #4, unlike #5", [3, 4]],
  ["It no longer depends on #3\nDepends on other/repo#4\nDepends on #0\nDepends on #12345678901234", []],
  ["```\nDepends on #3\n```\n<!-- Depends on #4 -->\n~~Depends on #5~~", []],
])("%j depends on %j", (body, cards) => {
  expect(parseTicket(body).dependsOn).toEqual(cards);
});

test("a ticket over 1 MB is refused, naming the limit", () => {
  expect(() => parseTicket("ñ".repeat(512 * 1024 + 1))).toThrow(/1 MB/);
});

test.each(["[", "*a ", "- ", "> ", " ", "`", "<!--", ". depends on #1 (", "- a\n", "Goal:\n"])(
  "nearly 1 MB of %j is read to its end",
  (piece) => {
    const body = `${piece.repeat(1_000_000 / piece.length)}\n-->\n\`\`\`x\n${"`".repeat(9)}\n\nDepends on #9`;
    expect(parseTicket(piece === "`" ? `a${body}` : body).dependsOn).toContain(9);
  },
);

test("any text is a ticket whose parts Postgres can store", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("\n", "- ", "Goal:", "\nAC:\n", "\0", "\ud800"),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(JSON.stringify(parseTicket(pieces.join("")))).not.toMatch(/(?<!\\)\\u(?:0000|d[89a-f])/);
    }),
    { seed: 1 },
  );
});

test("criteria in labelled groups are all found", () => {
  expect(criteria("**Acceptance Criteria**\n\n**Backend**\n- a\n\n**Frontend**\n- b\n")).toEqual(["a", "b"]);
});

test.each([
  ["Depends on ENG-12, #3 and eng-4 (login)", ["ENG-12", "ENG-4"], [3]],
  ["Blocked by [E-12](https://example.com/E-12) y Y-2", ["E-12", "Y-2"], []],
  ["---\ndepends_on: [ENG-12, 3]\n---\n## Depends on\n- OPS2-7", ["ENG-12", "OPS2-7"], [3]],
  ["It no longer depends on ENG-12\nDepends on ENG-12a\n```\nDepends on ENG-13\n```", [], []],
])("%j names the issues %j and the cards %j", (body, dependsOnIssues, dependsOn) => {
  expect(parseTicket(body)).toMatchObject({ dependsOnIssues, dependsOn });
});
