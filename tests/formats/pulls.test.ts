import fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { describe, expect, test } from "vitest";
import { blockQuote, inertMarkdown, literal } from "../../core/formats/pulls/markdown.ts";
import { pullName } from "../../core/formats/pulls/names.ts";
import { markedPart, updatedBody } from "../../core/formats/pulls/parts.ts";
import { templatePaths, templateText, withSummary } from "../../core/formats/pulls/template.ts";
import { landingSubject, subjectOf } from "../../core/formats/pulls/title.ts";
import { disarmed, rearmed } from "../../core/formats/text.ts";

describe("a title", () => {
  test.each([
    "[skip ci]",
    "[CI SKIP]",
    "[No Ci]",
    "[skip actions]",
    "[actions skip]",
    "[skip-ci]",
    "[ci_skip]",
    "[azure pipelines skip]",
    "***NO_CI***",
    "skip-checks: true",
    "Skip-Checks:true",
  ])("with %s skips no CI, and reads the same", (word) => {
    for (const text of [
      subjectOf(`Tidy ${word}`),
      landingSubject(`Tidy ${word}`, 2),
      disarmed(`Tidy ${word}`),
    ]) {
      expect(text).not.toContain(word);
      expect(rearmed(text)).toContain(`Tidy ${word}`);
    }
  });

  test.each([
    ["fix(http): add a timeout", "fix(http): add a timeout"],
    ["feat(api)!: drop [v1] and NO_CI", "feat(api)!: drop [v1] and NO_CI"],
    ["draft: save every minute", "draft: save every minute"],
    ["WIP: [Draft] Say\n\nhello", "Say hello"],
    ["[wip]", "wip"],
    ["Tidy [skip\n\u001b[0mci]", "Tidy [\u2060skip ci]"],
  ])("%j is the subject %j", (title, subject) => {
    expect(subjectOf(title)).toBe(subject);
  });

  test("is cut to what both forges take", () => {
    expect(subjectOf("#1".repeat(200))).toHaveLength(200);
  });

  test("lands with its number once, and a person's references stay", () => {
    expect([landingSubject("Undo #3", 12), landingSubject("Undo (#12)", 12)]).toEqual([
      "Undo #3 (#12)",
      "Undo (#12)",
    ]);
  });
});

describe("an update of a pull request's text", () => {
  const description = (n) => markedPart("description", `Summary ${n}\n\n- [ ] Tested`);
  const evidence = (n) =>
    markedPart("evidence", `Gates ${n}\n\n<details>\n\n${"x".repeat(500)}\n\n</details>`);
  const body = (n) => `${description(n)}\n\n${evidence(n)}`;
  const update = (current, n = 2, units = Infinity) => updatedBody(current, body(n), units);
  const crlf = (text) => text.replaceAll("\n", "\r\n");
  const [begin, end] = evidence(1).match(/<!--.*?-->/g);

  test("keeps whatever stands around the parts, with either line end", () => {
    const words = fc.string({
      unit: fc.constantFrom("\r\n", "\n", " ", "$&", "é", "- [x]", "<!--", "-->", "```"),
    });
    fc.assert(
      fc.property(words, words, words, fc.boolean(), (above, between, below, inBrowser) => {
        const around = (n, saved = String) =>
          above + saved(description(n)) + between + saved(evidence(n)) + below;
        expect(update(around(1, inBrowser ? crlf : String))).toBe(around(2));
      }),
    );
  });

  test("keeps a description with a ticked box, and does not bring back one that was removed", () => {
    const ticked = crlf(description(1).replace("[ ]", "[x]"));
    expect(update(`${ticked}\r\n${crlf(evidence(1))}`)).toBe(`${ticked}\r\n${evidence(2)}`);
    expect(update(`Mine\n${evidence(1)}`)).toBe(`Mine\n${evidence(2)}`);
    expect(update("All mine\r\n")).toBe(`All mine\r\n\n\n${evidence(2)}`);
    expect(update("")).toBe(body(2));
  });

  test.each([
    ["no end mark", evidence(1).replace(end, ""), `${evidence(2)}\n\n`],
    ["no begin mark", evidence(1).replace(begin, ""), `\n\n${evidence(2)}`],
    ["a second begin mark", `${begin}\nMine\n${evidence(1)}`, `${begin}\nMine\n${evidence(2)}`],
    ["a second end mark", `${evidence(1)}\nMine\n${end}`, `${evidence(2)}\nMine\n${end}`],
    ["words before the end mark", evidence(1).replace(end, `Mine\n${end}`), `${evidence(2)}\n\nMine\n${end}`],
    ["an edit inside", evidence(1).replace("Gates", "All fine"), evidence(2)],
    ["an edit and no end mark", `${begin}\nMine`, `${begin}\nMine\nBelow\n\n${evidence(2)}`],
  ])("mends evidence with %s, and loses nothing beside it", (name, current, wanted) => {
    const whole = (text) => `Above\n${text}${text.includes("Below") ? "" : "\nBelow"}`;
    const updated = update(whole(current));
    expect(updated, name).toBe(whole(wanted));
    expect(update(updated, 3)).toBe(whole(wanted).replace(evidence(2), evidence(3)));
  });

  test("leaves a quotation of the evidence alone", () => {
    const quotation = evidence(1).replace(/^/gm, "> ");
    expect(update(`${quotation}\n\n${evidence(1)}`)).toBe(`${quotation}\n\n${evidence(2)}`);
    expect(update(quotation)).toBe(`${quotation}\n\n${evidence(2)}`);
  });

  test("is not misled by marks in an agent's words", () => {
    const forged = markedPart("description", evidence(0));
    const ticked = forged.replace("Gates 0", "Gates 0, and mine");
    expect(update(`${ticked}\n${evidence(1)}`)).toBe(`${ticked}\n${evidence(2)}`);
    expect(update(`${forged}\n\n${evidence(1)}`)).toBe(body(2));
  });

  test("shortens its own part to make room, and never people's", () => {
    const current = `Mine\n${evidence(1)}`;
    const updated = update(current, 22, current.length - 1);
    expect(updated).toMatch(/^Mine\n.*Gates 22.*The rest is on the card/s);
    expect(updated.length).toBeLessThan(current.length);
    expect(update("Mine", 2, 100)).toBe("Mine");
  });

  test("replaces the sections of a text from before there were marks, and nothing else", () => {
    const earlier = [
      "## Summary, in the agent's words\n\n````\nSet it.\n```\n## Cost\n````",
      `Card 1 of shop, at ${"a".repeat(40)}.`,
      "Ticket: https://git.example.com/team/shop/issues/1",
      "[Open the card](https://factory.example.com/card?project=shop&id=1)",
      "## Why this needs a person\n\n```\nmerge_policy is human\n```",
      "## Gates\n\n```\npassed  test\n```",
      "## Cost\n\n$0.10, in 2 turns.",
    ].join("\n\n");
    expect(update(earlier)).toBe(body(2));
    const edited = crlf(
      `Above\n\n${earlier.replace("## Gates", "Between\n\n## Gates")}\n\n## Mine\n\n- [x] Below`,
    );
    expect(update(edited).split(/(?:\r\n)+/)).toEqual([
      "Above",
      body(2),
      "Between",
      "## Mine",
      "- [x] Below",
    ]);
  });
});

describe("an agent's Markdown", () => {
  const html = (text) =>
    renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm] }, text));
  const pieces = fc.constantFrom(
    ...[
      "\n",
      "\n\n",
      " ",
      "    ",
      "\t",
      "> ",
      "- ",
      "1. ",
      "```",
      "````",
      "~~~",
      "`",
      "\\",
      "!",
      "[a]",
      "(/x)",
      "[]",
    ],
    ...[": /x", "<!--", "<details>", "<img src=x>", "&commat;member", "&#64;member", "@", "member", "\u2028"],
  );

  test("loads, links, hides and mentions nothing, and ends where it ends", () => {
    fc.assert(
      fc.property(fc.string({ unit: pieces, maxLength: 25, size: "max" }), (text) => {
        for (const shown of [inertMarkdown(text), blockQuote(text), `- ${literal(text)}`]) {
          const page = html(`${disarmed(shown)}\n\n**After**`);
          expect(page).toMatch(/<p><strong>After<\/strong><\/p>$/);
          expect(page.replace(/<code.*?<\/code>/gs, " ")).not.toMatch(/<img|<a |@member|&lt;[!a-z]/);
        }
      }),
      { numRuns: 300, seed: 1 },
    );
  });

  test("keeps its headings, boxes and code, and the links of the template's own lines", () => {
    const box = "- [ ] I read [the guide](https://example.com/guide)";
    const text = `## What\n\n\`\`\`ts\nconst a: Set<string> = b[0](c);\n\`\`\`\n\n${box.replace("[ ]", "[x]")}`;
    expect(inertMarkdown(text, `## What\n${box} <!-- Do. -->`)).toBe(text);
    expect(html(inertMarkdown(text))).not.toContain(">the guide</a>");
  });

  test("a path is shown as it is", () => {
    expect(html(literal("changed: __init__.py"))).toBe("<p><code>changed: __init__.py</code></p>");
    expect(literal("merge_policy is human")).toBe("merge_policy is human");
  });
});

describe("a template", () => {
  test.each([
    "PULL_REQUEST_TEMPLATE.md",
    "pull_request_template",
    "docs/Pull_Request_Template.txt",
    ".github/pull_request_template.md",
    ".github/PULL_REQUEST_TEMPLATE/change.md",
    ".gitea/PULL_REQUEST_TEMPLATE.yaml",
    ".forgejo/pull_request_template.yml",
  ])("is found at %s", (path) => {
    expect(templatePaths(["README.md", "vendor/.github/pull_request_template.md", path])).toEqual([path]);
  });

  test("is chosen as the forge does, and not guessed from several", () => {
    const both = [".github/pull_request_template.md", "pull_request_template.md"];
    expect([templatePaths(both)[0], templatePaths(both, ["", ".github/"])[0]]).toEqual(both);
    const folder = (...names) => names.map((name) => `.github/PULL_REQUEST_TEMPLATE/${name}.md`);
    expect(templatePaths(folder("bug", "release"))).toEqual([]);
    expect(templatePaths(folder("bug", "Default"))).toEqual(folder("Default"));
  });

  test("may be Gitea's form, or have its front matter", () => {
    expect(templateText("a.md", "---\nname: Change\nabout: Any\n---\n\n## What\n")).toBe("## What");
    const form = `name: Change
body:
  - { type: markdown, attributes: { value: Thanks! } }
  - { type: textarea, attributes: { label: Summary, description: Be brief } }
  - { type: dropdown, attributes: { label: Version, options: [1.0, 2] } }
  - { type: checkboxes, attributes: { label: Done, options: [{ label: Tests, required: true }] } }`;
    expect(templateText("a.yml", form).split("\n\n")).toEqual([
      ...["<!-- Thanks! -->", "### Summary", "<!-- Be brief -->"],
      ...["### Version", "<!-- One of: 1.0, 2 -->", "### Done", "- [ ] Tests"],
    ]);
    expect([templateText("a.yml", "body: ["), templateText("a.yml", "text")]).toEqual(["", ""]);
  });

  test.each([
    "## Type of change\n- [ ] Fix\n## Description\n<!-- Say\nwhat -->\n\nSUMMARY\n\n## Tests",
    "## Why\n## What does this do?\n\nSUMMARY\n\nRelated:",
    "<!--\n## Summary\n-->\n```\n# Summary\n```\n**What changed**\n\nSUMMARY",
    "Overview\n---\n\nSUMMARY\n\n- [ ] Docs",
    "SUMMARY\n\n## Checklist\n- [ ] Describe it",
  ])("gets the summary as in %j", (wanted) => {
    const template = wanted.replace(/^SUMMARY\n\n|\n\nSUMMARY$/, "").replace("\n\nSUMMARY\n\n", "\n");
    expect(withSummary(template, "SUMMARY")).toBe(wanted);
  });
});

test.each([
  ["https://gitlab.example/team/shop/-/merge_requests/12", "Merge request !12"],
  ["https://github.example/team/merge_requests/pull/12", "Pull request #12"],
  [null, "Pull request #12"],
])("the pull request at %s is called %s", (url, name) => expect(pullName({ number: 12, url })).toBe(name));
