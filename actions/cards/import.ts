import { createHash } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isReference } from "../../core/formats/tickets/dependencies.ts";
import {
  bodyOf,
  type FolderTicket,
  fileKey,
  readFolder,
  refuseFiles,
  type TicketFile,
} from "../../core/formats/tickets/folder.ts";
import { dependencyTexts, parseTicket, sameTicket } from "../../core/formats/tickets/ticket.ts";
import type { IssueBoard, NewCard, Tracker } from "../../core/ports/tracker.ts";
import { cardFrom, findCard, readCard } from "../../db/board/cards.ts";
import { moveCards } from "../../db/board/moves.ts";
import { lockOrder } from "../../db/board/places.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { nameInTickets } from "../../db/providers/issues.ts";
import { action, type Call, projectField } from "../action.ts";

/** Stands in for the cards that are yet to be made, where only a body's length matters. */
const LONGEST_NAME = "#999999999";

const folderFields = {
  project: projectField,
  files: z
    .array(z.strictObject({ name: z.string().min(1).max(500), text: z.string() }))
    .describe("Markdown files, each with its path within the folder"),
};

const importedSchema = z.object({
  file: z.string(),
  title: z.string(),
  after: z.array(z.string()).describe("The files that it depends on"),
  dependsOn: z.array(z.int()).describe("The cards that it names by number"),
  card: z.int().nullable().describe("Null in a preview, for a card that is yet to be made"),
  state: z
    .enum(["new", "exists", "differs"])
    .describe("A file that was imported before keeps its card. That differs if either has been edited since"),
});
type Imported = z.infer<typeof importedSchema>;

/** A file's name and title make its key, so that a corrected file is not taken for a new one. */
function newCard(project: string, ticket: FolderTicket, after: string[]): NewCard {
  const { file, title } = ticket;
  const digest = createHash("sha256")
    .update(`${fileKey(file)}\n${title}`)
    .digest("hex")
    .slice(0, 32);
  return {
    title,
    body: bodyOf(ticket, after),
    key: `${project}:import:${digest}`,
    column: "backlog",
    mentions: true,
  };
}

/** An issue that was closed before the project was added has no card yet. */
async function exists(db: Db, project: string, tracker: Tracker, id: number): Promise<boolean> {
  try {
    return Boolean((await findCard(db, project, id)) ?? (await tracker.read(id)));
  } catch (error) {
    if (error instanceof Refusal && error.code === "not_found") return false;
    throw error;
  }
}

/** The names in the files' dependencies that are issues of this board. */
async function issuesNamed(board: IssueBoard, files: TicketFile[]): Promise<Set<string>> {
  const words = files
    .flatMap(({ text }) => dependencyTexts(text))
    .flatMap(({ text }) => text.split(/[^\w-]+/));
  const issues = new Set(words.filter(isReference));
  for (const name of issues) if (!(await board.issue(name))) issues.delete(name);
  return issues;
}

/** Refuses the folder with all that is wrong with it, before anything is made. */
async function checkedFolder({ db, portsOf }: Call, input: z.infer<z.ZodObject<typeof folderFields>>) {
  const { project, tracker, trackerIn } = portsOf(await readProject(db, input.project));
  const issues = tracker.board ? await issuesNamed(tracker.board, input.files) : new Set();
  const { tickets, problems } = readFolder(input.files, (name) => issues.has(name));
  const known = new Map<number, boolean>();
  for (const ticket of tickets) {
    try {
      const card = newCard(
        project.name,
        ticket,
        ticket.after.map(() => LONGEST_NAME),
      );
      parseTicket(card.body);
      tracker.checkSize?.(card);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(`${ticket.file}: ${error.message}`);
    }
    for (const id of ticket.dependsOn) {
      known.set(id, known.get(id) ?? (await exists(db, project.name, tracker, id)));
      if (known.get(id)) continue;
      problems.push(
        `${ticket.file}: It depends on #${id}, which is not on this board. Name a file as in cart.md.`,
      );
      break;
    }
  }
  refuseFiles(problems);
  return { project, tracker, trackerIn, tickets };
}

/** Finds each ticket's card, and has `create` make those that are missing. */
async function cardsOf(
  db: Db,
  project: string,
  tickets: FolderTicket[],
  create: (card: NewCard) => Promise<number | null>,
): Promise<Imported[]> {
  const done: Imported[] = [];
  const names = new Map<string, string>();
  for (const ticket of tickets) {
    const { file, title, after, dependsOn } = ticket;
    const wanted = newCard(
      project,
      ticket,
      after.map((other) => names.get(other) ?? LONGEST_NAME),
    );
    const earlier = await cardFrom(db, project, wanted.key);
    const card = earlier ?? (await create(wanted));
    const differs = card !== null && !sameTicket(await readCard(db, project, card), wanted);
    const state = differs ? "differs" : earlier === null ? "new" : "exists";
    if (card !== null) names.set(file, await nameInTickets(db, project, card));
    done.push({ file, title, after, dependsOn, card, state });
  }
  return done;
}

/** A card that has had a job, or was archived, is not started again by importing its file again. */
async function queue(db: Db, project: string, imported: Imported[]): Promise<void> {
  const waiting: number[] = [];
  for (const { card: id } of imported) {
    const card = id === null ? null : await readCard(db, project, id);
    if (card?.column === "backlog" && !card.jobId && !card.archivedAt) waiting.push(card.id);
  }
  await moveCards(db, project, waiting, { column: "todo" });
}

const halfDone = ({ code, message, remedy, hints }: Refusal): Refusal =>
  new Refusal(
    code,
    `The import stopped. ${message}\nThe cards made so far are in Backlog, where nothing starts.`,
    `${remedy}\nThen import the same files again, which adds only the missing ones.`,
    { ...hints, fields: undefined },
  );

export const importActions = {
  "card.preview-import": action({
    summary: "What card.import would make of these files",
    role: "operator",
    tool: true,
    input: z.strictObject(folderFields),
    output: z.array(importedSchema),
    async run(call, input) {
      const { project, tickets } = await checkedFolder(call, input);
      return cardsOf(call.db, project.name, tickets, async () => null);
    },
  }),

  "card.import": action({
    summary:
      "Create a card for each Markdown file, with their dependencies: all or none. It is safe to retry",
    role: "operator",
    tool: true,
    input: z.strictObject({ ...folderFields, todo: z.boolean().default(false) }),
    output: z.array(importedSchema),
    audit: ({ files, ...rest }) => ({ ...rest, files: files.length }),
    async run(call, input) {
      const { db, locks, person } = call;
      const { project, tracker, trackerIn, tickets } = await checkedFolder(call, input);
      async function importInto(db: Db, create: Tracker["create"]): Promise<Imported[]> {
        const imported = await cardsOf(db, project.name, tickets, (card) =>
          create({ ...card, owner: person.login }),
        );
        if (input.todo) await queue(db, project.name, imported);
        return imported;
      }
      return locks.hold(`import ${project.name}`, () =>
        tracker.board
          ? // An issue cannot be taken back. So all are made in Backlog, and move on only once the last is there.
            importInto(db, (card) =>
              tracker
                .create(card)
                .catch((error) => Promise.reject(error instanceof Refusal ? halfDone(error) : error)),
            )
          : db.transaction(async (tx) => {
              await lockOrder(tx);
              return importInto(tx, (card) => trackerIn(tx).create(card));
            }),
      );
    },
  }),
};
