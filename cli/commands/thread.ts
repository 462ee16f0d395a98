import type { Command } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import { safeName } from "../../core/formats/attachments.ts";
import { shellWord } from "../../core/formats/shell.ts";
import { aboutCard } from "../about-card.ts";
import { KEY_HELP, withKey } from "../careful-calls.ts";
import { call, show } from "../factory.ts";
import { readUploads, saveDownload } from "../files.ts";
import { readText, repeated } from "../input.ts";
import { suggest } from "../next.ts";
import { print, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import { renderCard } from "../render.ts";
import { renderAttachments, renderThread } from "../render-thread.ts";

type SayOptions = { file?: string; attach?: string[]; key?: string };

/** A message answers no wait. These answers take what was written in the thread in place of a note. */
const answers: Record<string, [why: string, option: string]> = {
  question: ["if that answers the agent's question, let it go on", "resume"],
  unclear: ["if that answers the agent's questions, let it go on", "resume"],
  plan: ["send the plan back with that", "adjust"],
};

async function say(project: string, card: number, typed: string | undefined, options: SayOptions) {
  if (typed !== undefined && options.file !== undefined)
    throw new Refusal("invalid", "The message was given twice.", "Give its text or --file, and not both.");
  const file = typed === "-" ? typed : options.file;
  const text = file === undefined ? typed : await readText(file, "100,000 characters");
  const attachments = await readUploads(options.attach);
  const entry = await withKey(
    (key) => call("card.say", { project, card, text, attachments, key }),
    options.key,
  );
  print(entry, ({ pending }) => `Added to the thread. ${pending ?? "The agent has it."}`);
  const wait = wantsJson() ? null : (await call("card.show", { project, card })).job?.wait;
  const [why, option] = answers[wait?.cause ?? ""] ?? [];
  if (why) suggest(why, `answer ${project} ${card} ${option}`);
}

/** By its name, or else by its number. */
async function attachmentId(project: string, card: number, typed: string): Promise<number> {
  const { attachments } = await call("card.thread", { project, card });
  const found =
    attachments.find(({ name }) => name === typed.normalize()) ??
    attachments.find(({ id }) => `${id}` === typed);
  if (found) return found.id;
  const names = attachments.map(({ name }) => name).join(", ");
  throw new Refusal(
    "not_found",
    `Card ${card} has no attachment ${typed}.`,
    names ? `Choose one of: ${names}` : "Check the card's number: this one has none at all.",
  );
}

function addAttachments(card: Command): void {
  aboutCard(card, "attach", "attach files to a ticket")
    .argument("<file...>")
    .action(async (project: string, card: number, files: string[]) =>
      show(
        "card.attach",
        { project, card, attachments: (await readUploads(files)) ?? [] },
        renderAttachments,
      ),
    );

  aboutCard(card, "detach", "remove an attachment")
    .argument("<attachment>", "its name or number")
    .action(async (project: string, card: number, typed: string) => {
      const id = await attachmentId(project, card, typed);
      await show("card.detach", { project, card, id }, ({ name }) => `Removed ${name}.`);
    });

  aboutCard(card, "download", "save an attachment")
    .argument("<attachment>", "its name or number")
    .option("--output <file>", "where to (default: its name)")
    .action(async (project: string, card: number, typed: string, { output }: { output?: string }) => {
      const id = await attachmentId(project, card, typed);
      const { name, mime, data } = await call("card.attachment", { project, card, id });
      const file = output ?? safeName(name);
      await saveDownload(file, Buffer.from(data, "base64"));
      print({ file, mime }, () => `Saved ${file}.`);
    });
}

function addTakeover(card: Command): void {
  aboutCard(card, "take", "end the pass and push its work, to go on by hand")
    .option("--job <id>", "refuse unless this is the card's job")
    .action(async (project: string, card: number, { job }: { job?: string }) => {
      const taken = await withProgress("Ending the pass and pushing its work", () =>
        call("card.take", { project, card, job }),
      );
      const branch = shellWord(taken.branch);
      print(
        taken,
        () => `The work is on ${branch}. In a clone, run:\n\n  git fetch origin && git switch ${branch}`,
      );
      suggest(
        "push your commits and hand it back. With --note, the agent goes on from them",
        `answer ${project} ${card} resume`,
      );
    });

  aboutCard(card, "restart", "start a stopped card again from its earlier work")
    .option("--job <id>", "whose work (default: the last job that has any)")
    .action((project: string, card: number, { job }: { job?: string }) =>
      show("card.restart", { project, card, job }, renderCard),
    );
}

/** Working on a card together with its agent. */
export function addThread(card: Command): void {
  aboutCard(card, "say", "write to a card's agent; a running pass gets it at once")
    .argument("[text]", "the message; - for standard input")
    .option("--file <file>", "read the message from this file")
    .option("--attach <file>", "a file for the agent; repeat it for more", repeated)
    .option("--key <key>", KEY_HELP)
    .action(say);

  aboutCard(card, "thread", "show what people and the agent have said, and the attachments").action(
    (project: string, card: number) => show("card.thread", { project, card }, renderThread),
  );

  addAttachments(card);
  addTakeover(card);
}
