import { z } from "zod";
import { releaseOptions } from "../../core/contracts/jobs/wait.ts";
import { fill } from "../../core/formats/template.ts";
import { clipped } from "../../core/formats/text.ts";
import { readCard } from "../../db/board/cards.ts";
import { leadExchanges } from "../../db/exchanges/exchanges.ts";
import { latestLessons } from "../../db/exchanges/lessons.ts";
import { quote, type Script, transcript } from "../script.ts";
import diagnosisText from "../text/diagnosis.md?raw";
import lessonText from "../text/lesson.md?raw";
import questionText from "../text/question.md?raw";
import readOnlyText from "../text/read-only.md?raw";
import techLeadText from "../text/tech-lead.md?raw";
import { cardDossier, projectDossier, talkOfCard } from "./dossier.ts";
import { lessonProposal } from "./lessons.ts";
import { proposalOf, suggestionSchema } from "./proposals.ts";

const EARLIER = 6;
const EARLIER_LESSONS = 50;
const CORRECTION_UNITS = 20_000;
const prose = z.string().trim().min(1).max(10_000);

const WHO = `${fill(techLeadText)}\n\n${fill(readOnlyText)}`;
const reserved = releaseOptions.join(", ");

const diagnosisSchema = z.object({
  happened: prose,
  why: prose,
  option: z.string().max(100).nullish(),
  note: z.string().trim().max(10_000).nullish(),
});

export const diagnosisScript: Script<z.infer<typeof diagnosisSchema>> = {
  schema: diagnosisSchema,
  async brief(db, { project, card }) {
    const { sections, sightings } = await cardDossier(db, project, card ?? 0);
    const task = fill(diagnosisText, { reserved });
    return { sections: [WHO, task, ...sections], sightings };
  },
  reply: ({ happened, why, option, note }, exchange) => ({
    text: happened,
    why,
    ...(option && { proposal: proposalOf({ action: "answer", option, note }, exchange) }),
  }),
};

const answerSchema = z.object({ answer: prose, proposal: suggestionSchema.nullish() });

export const questionScript: Script<z.infer<typeof answerSchema>> = {
  schema: answerSchema,
  async brief(db, { id, project, card, person, said }) {
    const { sections, sightings } = await (card
      ? cardDossier(db, project, card)
      : projectDossier(db, project));
    const earlier = (await leadExchanges(db, project, card, EARLIER)).filter(
      (it) => it.id !== id && it.reply,
    );
    const task = fill(questionText, { reserved });
    const talk = [
      ...quote("Earlier in this conversation", transcript(earlier)),
      ...quote(`The question of ${person}`, said),
    ];
    return { sections: [WHO, task, ...sections, ...talk], sightings };
  },
  reply: ({ answer, proposal }, exchange) => ({
    text: answer,
    ...(proposal && { proposal: proposalOf(proposal, exchange) }),
  }),
};

const lessonSchema = z.object({ answer: prose, rule: z.string().trim().max(2000).nullish() });

export const lessonScript: Script<z.infer<typeof lessonSchema>> = {
  schema: lessonSchema,
  async brief(db, { project, card, person, said }) {
    const lessons = await latestLessons(db, project, EARLIER_LESSONS);
    const proposed = lessons.flatMap(({ reply }) => reply?.proposal?.detail ?? []);
    return {
      sightings: [],
      sections: [
        WHO,
        fill(lessonText),
        ...(await talkOfCard(db, project, await readCard(db, project, card ?? 0))),
        ...quote("Rules that have been proposed before", proposed.join("\n")),
        ...quote(`The message of ${person}`, clipped(said, CORRECTION_UNITS)),
      ],
    };
  },
  reply: ({ answer, rule }, exchange) => ({
    text: answer,
    ...(rule && { proposal: lessonProposal(rule.replace(/\s+/g, " "), exchange) }),
  }),
};
