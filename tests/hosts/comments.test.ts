import { expect, test } from "vitest";
import { onHost } from "../support/hosts.ts";
import { eventually } from "../support/waiting.ts";

const WORDS = "for-the-team-alone";
const saying = `printf '%s-%s\\n' for-the team-alone`;

onHost("github", "what an issue is told of a wait", (world) => {
  test.for([
    [
      "a gate",
      "gates",
      {
        manifest: {
          validate: { test: `test ! -e hello.txt || { ${saying}; exit 1; }` },
          repair_max_attempts: 0,
        },
      },
    ],
    ["a gate on the base", "base_red", { manifest: { validate: { test: `${saying}; exit 1` } } }],
    ["an agent", "unfinished", { agent: { implement: `${saying} >&2; exit 1` } }],
  ])("the words of %s stay in the panel, to which the comment links", async ([, cause, given]) => {
    const shop = await world.project(given);
    const card = await shop.card();
    expect((await card.waitsOn(cause)).wait.message).toContain(WORDS);
    const comments = async () => (await shop.repo.comments(card.id)).map(({ body }) => body);
    const asked = await eventually(async () =>
      (await comments()).find((it) => it.includes("needs a person")),
    );
    expect(asked).toContain(`(${world.factory.url}/card?project=${shop.name}&id=${card.id})`);
    expect(asked).toContain(`beeverforge answer ${shop.name} ${card.id} resume`);
    expect((await comments()).join()).not.toContain(WORDS);

    await card.answer("skip");
    await eventually(async () => (await comments()).join().includes("skipped the card"));
    expect((await comments()).join()).not.toContain(WORDS);
  });
});
