import { z } from "zod";
import { once, seal } from "../../adapters/seal.ts";
import { short } from "../../core/contracts/card.ts";
import { answerable, canSplit, type Job } from "../../core/contracts/jobs/job.ts";
import { childrenSchema, criteriaSchema } from "../../core/contracts/jobs/verdicts.ts";
import {
  type Answer,
  type AnswerInput,
  commitOf,
  needsNote,
  type OptionKey,
  optionRoles,
  type PersonWait,
  releaseOptions,
  type WaitOption,
} from "../../core/contracts/jobs/wait.ts";
import { limits } from "../../core/contracts/limits.ts";
import type { Person } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cardViewSchema } from "../../core/contracts/views.ts";
import { shownVersion } from "../../core/policy/releases/versions.ts";
import { readCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { lastAnswer, type StoredAnswer, storeAnswer } from "../../db/jobs/answers.ts";
import { lockJob } from "../../db/jobs/journal.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, cardFields, whole } from "../action.ts";
import { requireListed, versionIn } from "../releases/rights.ts";
import { requireRole, requireScope } from "../rights.ts";
import { cardView } from "../views/card.ts";

const changesProduction: Partial<Record<OptionKey, string>> = {
  approve: "Approving a release",
  rollback: "Rolling production back",
};

const note = z.string().trim().max(limits.messageUnits).optional();
const answerSchema = z.strictObject({
  ...cardFields,
  option: z.string(),
  job: z
    .string()
    .max(40)
    .optional()
    .describe("The id of the job that was seen, since each job numbers its own waits"),
  wait: z
    .int()
    .optional()
    .describe("The id of the wait that was seen. If another is open by now, the answer is refused"),
  commit: z
    .string()
    .regex(/^[0-9a-f]{7,40}$/i, "Give at least 7 characters of a commit's id")
    .optional()
    .describe("The commit that was seen, likewise"),
  note,
  input: z
    .strictObject({
      note,
      version: z.string().max(100).optional(),
      plan: z
        .string()
        .trim()
        .max(50_000)
        .optional()
        .describe("With continue on a plan: the plan as you have edited it"),
      criteria: criteriaSchema.optional().describe("Likewise, the criteria"),
      children: childrenSchema
        .refine(({ length }) => length !== 1, "A split has 2 to 4 cards. Give none to build it as one")
        .optional()
        .describe("Likewise, the cards of a split. None builds the ticket as one"),
    })
    .default({}),
});
type Given = z.infer<typeof answerSchema>;

const lookAgain = ({ project, card }: Given): string =>
  `See where it stands with: beeverforge card show ${project} ${card}`;

const answerIn = ({ payload }: StoredAnswer): Answer => JSON.parse(payload);

/** Whether an answer that names no wait was meant for the one answered last, after which the job moved on. */
function cameLate(open: PersonWait | null, last: StoredAnswer, { option, commit }: Given): boolean {
  if (!open) return true;
  const answered = answerIn(last);
  if (!open.options.some(({ key }) => key === option)) return option === answered.option;
  const seen = (id: string | null): boolean => !!commit && !!id?.startsWith(commit.toLowerCase());
  return seen(answered.commit) && !seen(open.commit) && !open.options.some((it) => seen(it.commit ?? null));
}

async function openWait(tx: Db, job: Job, given: Given): Promise<PersonWait> {
  const wait = answerable(job);
  const last = await lastAnswer(tx, job.id, given.wait);
  const meant = given.wait ?? (last && cameLate(wait, last, given) ? last.waitId : wait?.id);
  if (last && last.waitId === meant) {
    throw new Refusal(
      "conflict",
      `${last.person} has already answered that wait with ${answerIn(last).option}, and nothing new was done.`,
      lookAgain(given),
    );
  }
  if (!wait)
    throw new Refusal("conflict", `Card ${given.card} is not waiting for a person.`, lookAgain(given));
  if (wait.id !== meant)
    throw new Refusal("conflict", `Card ${given.card} now waits for something else.`, lookAgain(given));
  return wait;
}

function chosenOption(wait: PersonWait, given: Given): WaitOption {
  const option = wait.options.find(({ key }) => key === given.option);
  if (!option) {
    const keys = wait.options.map(({ key }) => key).join(", ");
    throw new Refusal(
      "invalid",
      `This ${wait.cause} wait has no option ${given.option}.`,
      `Answer with one of: ${keys}.`,
    );
  }
  const seen = given.commit?.toLowerCase();
  if (seen && ![wait.commit, option.commit].some((commit) => commit?.startsWith(seen))) {
    const actual = wait.commit ? short(wait.commit) : "no commit";
    throw new Refusal("conflict", `This wait is about ${actual}, not ${short(seen)}.`, lookAgain(given));
  }
  return option;
}

function checkRights(person: Person, job: Job, { key }: WaitOption): void {
  requireRole(person, optionRoles[key], key);
  if (releaseOptions.includes(key))
    requireListed(
      person,
      job.pin?.manifest.prod_approvers ?? [],
      "Or correct the manifest and answer resume.",
    );
}

function planEdits(job: Job, { cause }: PersonWait, { key }: WaitOption, { input }: Given): AnswerInput {
  const { plan, criteria, children } = input;
  if ((plan ?? criteria ?? children) === undefined) return {};
  if (cause !== "plan" || key !== "continue")
    throw new Refusal("invalid", "Only continue on a plan takes an edited plan.", "Say it in a note.");
  if (children?.length && !canSplit(job))
    throw new Refusal("invalid", "This card cannot be split.", "Leave the children out.").at(
      "input.children",
    );
  return { plan, criteria, children };
}

function inputFor(job: Job, wait: PersonWait, option: WaitOption, given: Given): AnswerInput {
  const { key } = option;
  const note = given.note || given.input.note || undefined;
  // What somebody has written in the thread since the wait began says it as well as a note.
  const says = note !== undefined || (job.thread.unread?.at ?? 0) > wait.id;
  if (needsNote(wait.cause, key) && !says) {
    const lack =
      key === "adjust"
        ? "An adjustment needs to say what to change."
        : "The agent's question needs an answer.";
    throw new Refusal("invalid", lack, "Add a note.").at("note");
  }
  const edits = planEdits(job, wait, option, given);
  const typed = given.input.version;
  if (key !== "approve" && key !== "rollback") {
    if (typed) throw new Refusal("invalid", `${key} takes no version.`, "Leave it out.");
    return { note, ...edits };
  }
  // The seal always names the version, so that no other is ever tagged.
  const prefix = job.pin?.manifest.prod_tag_prefix ?? "";
  return {
    note,
    version: typed
      ? versionIn(typed, prefix, shownVersion(job), "input.version")
      : (shownVersion(job) ?? undefined),
  };
}

const wasCarried = ({ promotion: { release } }: Job): boolean =>
  release !== null && !release.own && !release.rollback;

export const answerActions = {
  answer: action({
    summary: "Answer a card's wait with one of its options",
    role: "operator",
    input: answerSchema,
    output: cardViewSchema,
    audit: whole,
    async run({ db, person, sealPrivateKey }, given) {
      const project = await readProject(db, given.project);
      const { jobId } = await readCard(db, project.name, given.card);
      if (!jobId)
        throw new Refusal("conflict", `Card ${given.card} has no job, so nothing waits.`, lookAgain(given));
      if (given.job !== undefined && given.job !== jobId)
        throw new Refusal("conflict", `Card ${given.card} has another job by now.`, lookAgain(given));
      return db.transaction(async (tx) => {
        const job = await lockJob(tx, jobId);
        // A later card's release has taken this one along, so what the person wants has happened.
        if (given.option === "approve" && wasCarried(job)) {
          checkRights(person, job, { key: "approve", label: "" });
          return cardView(tx, project, given.card);
        }
        const wait = await openWait(tx, job, given);
        const option = chosenOption(wait, given);
        checkRights(person, job, option);
        const by = { waitId: wait.id, person: person.login };
        const what = {
          option: option.key,
          commit: commitOf(wait, option),
          input: inputFor(job, wait, option, given),
        };
        // Last, so that nobody types a password for an answer that would be refused anyway.
        const change = changesProduction[option.key];
        if (change) requireScope(person, "release", change);
        await storeAnswer(tx, job, { ...by, ...seal({ jobId, ...by, ...what, ...once() }, sealPrivateKey) });
        return cardView(tx, project, given.card);
      });
    },
  }),
};
