import { button, press } from "./panel.ts";

export const showTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();
export const lineButton = (page, path, line) => button(page, `Comment on line ${line} of ${path}`);

/** On a card's page: opens the diff, and writes a comment under a line. */
export async function commentOnLine(page, { path, line, text }) {
  await showTab(page, "Diff");
  await lineButton(page, path, line).click();
  await page.getByLabel(`Your comment on line ${line} of ${path}`).fill(text);
  await press(page, "Done");
}

/**
 * On the page of a card that waits for its merge: comments on a line, and sends that as the adjustment.
 * It returns once the answer is stored.
 *
 * @example
 * await adjustFromLine(page, { path: "hello.txt", line: 1, text: "Say it louder" });
 */
export async function adjustFromLine(page, comment) {
  await commentOnLine(page, comment);
  await press(page, "Send to the agent");
  await page
    .getByRole("button", { name: /^Edit the comment/ })
    .first()
    .waitFor({ state: "detached" });
}
