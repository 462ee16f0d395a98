import { z } from "zod";
import { releaseOptions } from "../../core/contracts/jobs/wait.ts";
import { fill } from "../../core/formats/template.ts";
import { leadExchanges } from "../../db/exchanges/exchanges.ts";
import { quote, type Script, transcript } from "../script.ts";
import diagnosisText from "../text/diagnosis.md?raw";
import questionText from "../text/question.md?raw";
import readOnlyText from "../text/read-only.md?raw";
import techLeadText from "../text/tech-lead.md?raw";
import { cardDossier, projectDossier } from "./dossier.ts";
import { proposalOf, suggestionSchema } from "./proposals.ts";

const EARLIER = 6;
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
