import { z } from "zod";
import { type Adviser, type Exchange, type Purpose, roleOf } from "../core/contracts/exchange.ts";
import { withoutAddressSecrets } from "../core/formats/address-secrets.ts";
import { findAnswer } from "../core/formats/answer.ts";
import { clipped } from "../core/formats/text.ts";
import type { Db } from "../db/connect.ts";
import { updateExchange } from "../db/exchanges/exchanges.ts";
import { listProjects } from "../db/projects/projects.ts";
import { NO_VALID_ANSWER } from "./failures.ts";
import { defectScript, wishScript } from "./product/scripts.ts";
import { InvalidAnswer, type Script } from "./script.ts";
import { diagnosisScript, lessonScript, questionScript } from "./tech-lead/scripts.ts";

const MOST_PASSES = 2;

/** A redraft is asked and judged in functions/onboarding/. */
type Advised = Exclude<Purpose, "redraft">;

const scripts: Record<Advised, Script> = {
  diagnosis: diagnosisScript,
  question: questionScript,
  lesson: lessonScript,
  wish: wishScript,
  defect: defectScript,
};

async function briefFor(db: Db, exchange: Exchange, additions: string[]): ReturnType<Adviser["brief"]> {
  const { schema, brief } = scripts[exchange.purpose as Advised];
  const { sections, sightings } = withoutAddressSecrets(await brief(db, exchange), await listProjects(db));
  await updateExchange(db, exchange, { sightings });
  const again = exchange.problem ? [`## Your last answer was not valid\n\n${exchange.problem}`] : [];
  return {
    prompt: `${[`Role: ${roleOf(exchange.purpose)}`, ...sections, ...additions, ...again].join("\n\n")}\n`,
    answerSchema: schema,
  };
}

function schemaProblem(text: string, schema: z.ZodType): string {
  const last = findAnswer(text, z.looseObject({}));
  const error = last && schema.safeParse(last).error;
  return error ? clipped(z.prettifyError(error), 2000) : "It held no JSON object.";
}

function judge(exchange: Exchange, text: string, clean: (text: string) => string): Partial<Exchange> {
  const { schema, reply } = scripts[exchange.purpose as Advised];
  try {
    const answer = findAnswer(text, schema, clean);
    if (answer === null) throw new InvalidAnswer(schemaProblem(text, schema));
    return { state: "answered", problem: null, reply: reply(answer, exchange) };
  } catch (error) {
    if (!(error instanceof InvalidAnswer)) throw error;
    return exchange.pass < MOST_PASSES
      ? { pass: exchange.pass + 1, problem: error.message }
      : { state: "failed", problem: `${NO_VALID_ANSWER} ${error.message}` };
  }
}

export const adviserOf = (db: Db): Adviser => ({
  brief: (exchange, additions) => briefFor(db, exchange, additions),
  judge,
});
