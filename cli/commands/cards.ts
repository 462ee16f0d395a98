import { Argument, type Command } from "commander";
import { call } from "../factory.ts";
import { untilSettled } from "../following.ts";
import { cardNumber, jsonObject, positiveNumber, readText } from "../input.ts";
import { suggest } from "../next.ts";
import { aside, print, table, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import {
  columnCell,
  firstLine,
  moment,
  renderBoard,
  renderCard,
  renderDetail,
  renderSettled,
  statusOf,
  titleCell,
} from "../render.ts";
import { renderAdvice, renderReport } from "../render-roles.ts";

export const aboutCard = (parent: Command, name: string, description: string): Command =>
  parent
    .command(name)
    .description(description)
    .argument("<project>")
    .argument("<card>", "its number", cardNumber);

const bodyOf = async (file: string | undefined): Promise<string | undefined> =>
  file && (await readText(file));

type TicketOptions = { title?: string; bodyFile?: string; todo?: boolean };

function addWriting(card: Command): void {
  card
    .command("create <project>")
    .description("create a card")
    .requiredOption("--title <title>")
    .option("--body-file <file>", "the ticket, in Markdown; - for standard input")
    .option("--todo", "put it in To do, not in Backlog")
    .action(async (project: string, { title = "", bodyFile, todo }: TicketOptions, command: Command) => {
      const created = await call("card.create", { project, title, body: await bodyOf(bodyFile), todo });
      print(command, created, renderCard);
      if (todo) suggest(command, "follow it until it needs you", `card wait ${project} ${created.id}`);
      else suggest(command, "start it", `card move ${project} ${created.id} todo`);
    });

  aboutCard(card, "edit", "change a ticket")
    .option("--title <title>")
    .option("--body-file <file>", "the ticket, in Markdown; - for standard input")
    .action(async (project: string, card: number, { title, bodyFile }: TicketOptions, command: Command) =>
      print(
        command,
        await call("card.edit", { project, card, title, body: await bodyOf(bodyFile) }),
        renderCard,
      ),
    );

  aboutCard(card, "move", "move a card to Backlog or To do")
    .addArgument(new Argument("<column>").choices(["backlog", "todo"]))
    .option("--top", "put it first")
    .option("--before <card>", "put it just above this card", cardNumber)
    .action(
      async (
        project: string,
        card: number,
        column: "backlog" | "todo",
        place: { top?: boolean; before?: number },
        command: Command,
      ) => print(command, await call("card.move", { project, card, column, ...place }), renderCard),
    );

  aboutCard(card, "revert", "create a card that undoes a merged one").action(
    async (project: string, card: number, _: object, command: Command) =>
      print(command, await call("card.revert", { project, card }), renderCard),
  );

  aboutCard(card, "stop", "stop a card's job, and keep its work").action(
    async (project: string, card: number, _: object, command: Command) =>
      print(command, await call("card.stop", { project, card }), renderCard),
  );
}

function addReading(card: Command): void {
  card
    .command("list <project>")
    .description("show a project's board")
    .action(async (project: string, _: object, command: Command) => {
      const [cards, projects] = await Promise.all([call("card.list", { project }), call("project.list", {})]);
      const problem = projects.find(({ name }) => name === project)?.problem;
      if (problem) aside(`This board may be out of date. ${problem}`);
      print(command, cards, renderBoard);
    });

  card
    .command("search <words...>")
    .description("find cards in any project, by title or number")
    .action(async (words: string[], _: object, command: Command) =>
      print(command, await call("card.search", { search: words.join(" ") }), (cards) =>
        table(
          cards.map(({ project, id, column, title }) => [`${project} #${id}`, columnCell(column), title]),
          "No card matches.",
          ["Card", "Column", "Title"],
        ),
      ),
    );

  aboutCard(card, "show", "show a card with its job's steps").action(
    async (project: string, card: number, _: object, command: Command) => {
      const shown = await call("card.show", { project, card });
      const thread = shown.job?.wait && !wantsJson(command) && (await call("lead.thread", { project, card }));
      print(command, shown, () => renderDetail(shown, thread ? renderAdvice(shown, thread) : ""));
    },
  );

  aboutCard(card, "wait", "wait until a card needs a person or has ended")
    .option("--timeout <seconds>", "give up after this long", positiveNumber)
    .action(
      async (
        project: string,
        card: number,
        { timeout = Infinity }: { timeout?: number },
        command: Command,
      ) => {
        const settled = await withProgress(command, "Reading the card", ({ doing }) =>
          untilSettled({ project, card }, timeout, (seen) => {
            if (seen.job?.wait || seen.job?.outcome) return;
            doing(statusOf(seen) || "It is in Backlog, and starts once it is moved to To do.");
          }),
        );
        print(command, settled, renderSettled);
      },
    );
}

export function addCards(program: Command): Command {
  const card = program.command("card").description("the cards on a project's board");
  addWriting(card);
  addReading(card);

  aboutCard(program, "answer", "answer a card's wait")
    .argument("<option>", "one of the wait's options")
    .option("--note <text>", "for the agent, or for the record")
    .option("--commit <sha>", "refuse the answer unless the wait is about this commit")
    .option("--input <json>", `more input, such as '{"version": "2.0.0"}'`, jsonObject)
    .action(async (project: string, card: number, option: string, options: object, command: Command) =>
      print(command, await call("answer", { project, card, option, ...options }), renderCard),
    );

  program
    .command("inbox")
    .description("list every card that needs a person")
    .action(async (_: object, command: Command) =>
      print(command, await call("inbox", {}), ({ waits, reports }) =>
        [
          table(
            waits.map(({ project, card, at, title, message }) => [
              `${project} #${card}`,
              titleCell(title),
              moment(at),
              firstLine(message),
            ]),
            "Nothing needs a person.",
            ["Card", "Title", "Since", "Waits for"],
          ),
          ...reports.map(renderReport),
        ].join("\n\n"),
      ),
    );
  return card;
}
