import { join } from "node:path";
import { createAgent } from "./agent.ts";
import { createRepository, MANIFEST } from "./repository.ts";
import { eventually } from "./waiting.ts";

/** The shortest line: one gate that is red while a file `broken` exists, with no sizing and no review. */
export const plainManifest = {
  validate: { test: "test ! -e broken" },
  preflight: { enabled: false },
  review_mode: "off",
};

let projects = 0;

export function cardHandle(factory, project, id) {
  const act = (name, input, token) => factory.act(name, { project, card: id, ...input }, token);
  const show = () => act("card.show");
  const settled = () =>
    eventually(async () => {
      const card = await show();
      if (card.job?.wait || card.job?.outcome) return card;
      throw new Error(`Card ${id} is stuck: ${card.job?.status ?? card.blocked}\n${factory.output}`);
    });

  async function settlesOn(wanted, actual) {
    const card = await settled();
    if (actual(card.job) === wanted) return card.job;
    throw new Error(
      `Expected ${wanted}, but: ${card.job.wait?.message ?? card.job.status}\n${factory.output}`,
    );
  }

  return {
    id,
    act,
    show,
    settled,
    /** Each gives the job, and throws if it settles in any other way. */
    waitsOn: (cause) => settlesOn(cause, (job) => job.wait?.cause),
    ends: (outcome) => settlesOn(outcome, (job) => job.outcome),
    answer: (option, more, token) => act("answer", { option, ...more }, token),
    steps: async () => (await show()).job.steps.map(({ name }) => name),
    async log() {
      let text = "";
      for (let page = { chunks: [], more: true }; page.more; ) {
        page = await act("card.logs", { after: page.chunks.at(-1)?.id });
        text += page.chunks.map((chunk) => chunk.text).join("");
      }
      return text;
    },
  };
}

/** A new repository with a scripted agent, added as a project. `manifest` goes on top of the plain one. */
export async function addProject(
  factory,
  { manifest = {}, files = {}, agent: roles = {}, settings = {} } = {},
) {
  const name = `shop${++projects}`;
  const rules = (more) => ({ [MANIFEST]: typeof more === "string" ? more : { ...plainManifest, ...more } });
  const repo = createRepository(join(factory.dir, name), {
    "README.md": "A shop.\n",
    ...rules(manifest),
    ...files,
  });
  const agent = createAgent(join(factory.dir, `${name}-agent`), {
    implement: "echo hello >hello.txt",
    ...roles,
  });
  const { checks } = await factory.act("project.add", {
    name,
    repo: repo.path,
    box: "process",
    command: agent.command,
    // Its passes and boxes would come at any moment. The tests of the roles turn it on.
    diagnosis: false,
    ...settings,
  });
  return {
    name,
    repo,
    agent,
    checks,
    /** Commits another manifest to main. */
    setManifest: (more) => repo.commit(rules(more), "Change the rules"),
    at: (id) => cardHandle(factory, name, id),
    async card(title = "Say hello", body = "", todo = true) {
      return cardHandle(
        factory,
        name,
        (await factory.act("card.create", { project: name, title, body, todo })).id,
      );
    },
  };
}

/** Gives a card an issue with this key, without a tracker behind it. */
export const giveKey = ({ sql }, project, card, key) => sql`
  insert into issues (project, card, reference, url, open, labelled, text_hash, changed_at)
  values (${project}, ${card}, ${key}, '', true, true, '', now())`;
