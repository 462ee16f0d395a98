import { type Command, InvalidArgumentError } from "commander";
import { costText, estimateNote, marked } from "../../core/formats/spend.ts";
import type { InputOf, OutputOf } from "../../main/client.ts";
import { show } from "../factory.ts";
import { table } from "../output.ts";
import { dollars } from "../render.ts";

function amount(typed: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError("Give US dollars as a plain number, such as 2.50");
}

const renderDay = ({ capUsd, spentUsd, estimated }: OutputOf<"spending.today">): string =>
  `${marked(dollars(spentUsd), estimated)} was spent today (UTC). ${capUsd === null ? "There is no daily cap." : `The daily cap is ${dollars(capUsd)}.`}${estimated ? `\n${estimateNote}` : ""}`;

const renderPrices = (prices: OutputOf<"price.list">): string =>
  table(
    Object.entries(prices).map(([model, { input, output, cacheRead = input, cacheWrite = input }]) => [
      model,
      ...Object.entries({ input, output, "cache read": cacheRead, "cache write": cacheWrite }).map(
        ([kind, usd]) => `${kind} $${usd}`,
      ),
    ]),
    "No prices are set, so all are the list's.",
  );

const renderMetrics = (totals: OutputOf<"metrics">): string =>
  table(
    totals.map(({ group, passes, tokens, seconds, ...cost }) => [
      ...Object.values(group).map((value) => value ?? "unknown"),
      `${passes} ${passes === 1 ? "pass" : "passes"}`,
      `${tokens.input + tokens.cacheRead + tokens.cacheWrite} in`,
      `${tokens.output} out`,
      costText(cost, dollars),
      `${Math.round(seconds)} s`,
    ]),
    "There are no such passes.",
    [...Object.keys(totals[0]?.group ?? {}), "Passes", "Tokens in", "Tokens out", "Cost", "Time"],
  );

export function addSpending(program: Command): void {
  const spending = program.command("spending").description("today's spending, and the daily cap");
  spending
    .command("today", { isDefault: true })
    .description("show them")
    .action(() => show("spending.today", {}, renderDay));
  spending
    .command("cap")
    .description("set the daily cap for all projects together")
    .argument("<usd>", 'US dollars, or "none"', (typed) => (typed === "none" ? typed : amount(typed)))
    .action((usd: number | "none") => show("spending.cap", { usd: usd === "none" ? null : usd }, renderDay));

  program
    .command("metrics")
    .description("passes, tokens, cost and time")
    .option(
      "--by <groups>",
      "of day, project, card, role, harness and model (default: day,project,model)",
      (typed) => typed.split(","),
    )
    .option("--project <project>", "only this one")
    .option("--from <day>", "such as 2026-01-01")
    .option("--to <day>", "the last day")
    .action((query: InputOf<"metrics">) => show("metrics", query, renderMetrics));

  const price = program
    .command("price")
    .description("your own prices of models, in US dollars for a million tokens");
  price
    .command("set <model>")
    .description("set one, in place of the list's")
    .requiredOption("--input <usd>", "for input", amount)
    .requiredOption("--output <usd>", "for output and reasoning", amount)
    .option("--cache-read <usd>", "for input from the cache (default: as input)", amount)
    .option("--cache-write <usd>", "for input that goes into the cache (default: as input)", amount)
    .action((model: string, given: Omit<InputOf<"price.set">, "model">) =>
      show("price.set", { model, ...given }, renderPrices),
    );
  price
    .command("list")
    .description("list them")
    .action(() => show("price.list", {}, renderPrices));
  price
    .command("remove <model>")
    .description("go back to the list's")
    .action((model: string) => show("price.remove", { model }, renderPrices));
}
