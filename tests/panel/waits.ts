import { onTestFinished } from "vitest";

export const waitOf = (page, shop, card) =>
  page.getByRole("article", { name: `${shop.name} #${card.id}`, exact: true });

/** Keeps their titles in `window.raised`. A headless browser has nowhere to show one, and always has the focus. */
export const catchNotifications = (page) =>
  page.addInitScript(() => {
    window.raised = [];
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = "granted";
      static requestPermission() {}
      constructor(title) {
        window.raised.push(title);
      }
    };
  });

/** A card that waits, and leaves Needs you with its test. */
export async function waitingCard(shop, cause, title) {
  const card = await shop.card(title);
  await card.waitsOn(cause);
  onTestFinished(async () => {
    if ((await card.show()).job.outcome) return;
    await card.act("card.stop");
    await card.ends("stopped");
  });
  return card;
}

/** A project whose gate is red, at length, until the agent is told to oil the hinge. */
export const squeaking = {
  manifest: { repair_max_attempts: 1, validate: { test: "test ! -e broken || { seq 30; false; }" } },
  agent: {
    implement: "echo rusty >broken; echo hello >hello.txt",
    repair: 'touch "try-$N"; grep -q "Oil the hinge" "$PROMPT" && rm broken; true',
  },
};

/** Another person's browser. */
export async function visitAs({ factory, link, visit }, login, role, options) {
  await factory.act("person.set", { login, role });
  return visit(await link(login), options);
}
