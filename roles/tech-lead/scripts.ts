import { z } from "zod";
import { releaseOptions } from "../../core/contracts/jobs/wait.ts";
import { leadExchanges } from "../../db/exchanges/exchanges.ts";
import { quote, type Script, transcript, UNTRUSTED } from "../script.ts";
import { cardDossier, projectDossier } from "./dossier.ts";
import { proposalOf, SUGGESTIONS, suggestionSchema } from "./proposals.ts";

const EARLIER = 6;
const prose = z.string().trim().min(1).max(10_000);

const WHO = `You are the tech-lead of a software factory, in which coding agents turn cards into merged changes. The workspace holds the code.
${UNTRUSTED}
Be brief and concrete, and say what you do not know.`;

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
    const task = `A job has stopped, and a person has to choose how it goes on. Find out why. Answer with one JSON object:
{"happened": "what happened", "why": "the cause, with its evidence", "option": "the key of the option that you recommend", "note": "what the agent should do differently"}
A note goes to the agent's next pass. Give null as the option if a person has to put something right first, and say what.
Never recommend ${releaseOptions.join(", ")}: a release is for people alone.`;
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
    const task = `Answer the question at the end, with one JSON object: {"answer": "in Markdown", "proposal": null}
Where one action would clearly help, propose it in place of null. It happens only if a person confirms it. These exist:
${SUGGESTIONS}`;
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
