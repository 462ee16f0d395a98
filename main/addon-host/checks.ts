import type { Check } from "../../core/contracts/projects/check.ts";
import type { Db } from "../../db/connect.ts";
import { recipientProblems } from "../../db/notices/recipients.ts";

/** What the panel's process has noted of the add-ons' channels and notifiers. */
export async function deliveryChecks(db: Db): Promise<Check[]> {
  const remedy = "Check its settings in addons.env. It is tried again by itself, and no job waits for it.";
  return (await recipientProblems(db)).flatMap(({ name, listening, undelivered, delivering }) =>
    [
      listening && `It takes no answers: ${listening}`,
      delivering && `Messages that are not delivered yet: ${undelivered}. ${delivering}`,
    ]
      .filter((message) => typeof message === "string")
      .map((message): Check => ({ name, status: "warning", message, remedy })),
  );
}
