import { z } from "zod";
import { servicesSchema } from "../../core/contracts/boxes/network.ts";
import { type Adviser, boxOfExchange, type Exchange } from "../../core/contracts/exchange.ts";
import { limits } from "../../core/contracts/limits.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Redraft } from "../../core/contracts/projects/redraft.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { redrafted } from "../../core/formats/manifest/redrafted.ts";
import { fill } from "../../core/formats/template.ts";
import { clipped, fenced } from "../../core/formats/text.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { fetchRepository } from "../base/branch.ts";
import { boxSpec } from "../boxes/spec.ts";
import type { Order } from "../passes/pass.ts";
import { additionsFor } from "../prompts/additions.ts";
import redraftText from "../prompts/text/redraft.md?raw";
import { knownSecrets, type ProjectServices } from "../services.ts";

// What the agent is asked for a redraft, and what is taken of its answer.

const SAID_UNITS = 10_000;

const answerSchema = z.object({
  summary: z.string(),
  manifest: z.string().nullish(),
  image: z.string().nullish(),
  services: z.record(z.string(), z.unknown()).nullish(),
});
const imageSchema = z.string().regex(/^\w[\w.:/@-]{0,400}$/);

function describeBox({ box, image, dockerfile, services }: Project): string {
  if (box === "process") return "Boxes are folders on the team's own machine, and have its tools.";
  const source = dockerfile ? `an image built from ${dockerfile}` : (image ?? "the factory's default image");
  const beside = Object.entries(services).map(([name, it]) => `${it.image} at ${name}:${it.port}`);
  return `Boxes are containers of ${source}. Their services: ${beside.join(", ") || "none"}.`;
}

export async function redraftOrder(
  services: ProjectServices,
  exchange: Exchange,
  { manifest, base, baseBranch, faults }: Redraft,
): Promise<Order> {
  const { project, mirror } = services;
  await fetchRepository(services);
  const sections = [
    "Role: redraft",
    fill(redraftText, { branch: baseBranch, box: describeBox(project) }),
    `## The manifest\n\n${fenced(manifest)}`,
    ...faults.map(({ name, output }) => `## What failed: ${name}\n\n${fenced(output.trim())}`),
    ...(await additionsFor(mirror, base, "redraft")),
  ];
  const at = { id: boxOfExchange(exchange), baseBranch, base, commit: base };
  const spec = boxSpec(project, loadManifest(manifest).manifest, at);
  return {
    prompt: redact(`${sections.join("\n\n")}\n`, await knownSecrets(services)),
    answerSchema,
    spec: { ...spec, tolerateSetupFailure: true, disposable: true },
    timeoutMs: limits.redraftPassMs,
    silenceMs: null,
  };
}

/** What a manifest makes a box do. Comments and layout do not count. */
const meaningOf = (text: string): string => JSON.stringify(loadManifest(text).manifest);

function answerOf(draft: string, given: z.infer<typeof answerSchema>): Redraft["answer"] {
  const { text, ignored } = given.manifest ? redrafted(draft, given.manifest) : { text: draft, ignored: [] };
  const image = imageSchema.safeParse(given.image).data ?? null;
  const services = servicesSchema.safeParse(given.services ?? {}).data;
  return {
    said: clipped(given.summary, SAID_UNITS),
    manifest: meaningOf(text) === meaningOf(draft) ? null : text,
    ignored: [...ignored, ...(given.image && !image ? ["image"] : []), ...(services ? [] : ["services"])],
    suggested: { image, dockerfile: null, services: services ?? {} },
  };
}

/** A proposal leaves the exchange open, and its proof takes the box of the next pass. No second pass is paid for. */
export const judgeRedraft: Adviser["judge"] = ({ redraft, pass }, text, clean) => {
  const given = findAnswer(text, answerSchema, clean);
  if (!given || !redraft)
    return { state: "failed", problem: "Its answer was not in the form that it was asked for." };
  try {
    const answer = answerOf(redraft.manifest, given);
    return {
      redraft: { ...redraft, answer },
      ...(answer?.manifest ? { pass: pass + 1 } : { state: "answered" }),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { state: "failed", problem: `Its manifest cannot be used. ${error.message}` };
  }
};
