import { mimeOf } from "../../adapters/mime.ts";
import { limits } from "../../core/contracts/limits.ts";
import { isFromPeople } from "../../core/contracts/thread.ts";
import { safeName, TOO_LARGE } from "../../core/formats/attachments.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { KeepsAttachments, PostedFile, Posting } from "../../core/ports/attachments.ts";
import { readCard } from "../../db/board/cards.ts";
import { pinnedTicket } from "../../db/jobs/jobs.ts";
import { type IssueRow, readIssue } from "../../db/providers/issues.ts";
import {
  type Fetched,
  forgetProblem,
  keepFetched,
  listAttachments,
  passAttachments,
  whyCardIsFull,
} from "../../db/thread/attachments.ts";
import { readThread } from "../../db/thread/entries.ts";
import type { EffectContext } from "../effects/handler.ts";
import { knownSecrets } from "../services.ts";

// Fetches what the ticket and the thread link to on the project's own forge. The token may read other repositories too,
// so it opens only a file that is attached to this issue, or one that somebody of the team has linked to.

const PATIENCE_MS = 120_000;
/** Files that are named on a card, kept or not. */
const MOST_NAMED = 100;

const problems = {
  hidden: "The forge does not have it, or hides it from the project's token.",
  foreign: "It is not public, and nobody of the team has linked to it, so the project's token was not used.",
  late: "It was added after the label was set, where somebody without write access could have done that.",
  failed: "The forge could not be read. That is tried again before the next pass.",
  countless: `The card has more than ${MOST_NAMED} files, and the rest are not named.`,
};

interface Written extends Posting {
  entry: number | null;
  isTeams(): Promise<boolean>;
}

/** Postings that one provider is asked about. */
interface Batch {
  keeper: KeepsAttachments | undefined;
  reference: string | null;
  postings: Written[];
}

async function batchesOf(context: EffectContext, issue: IssueRow | null): Promise<Batch[]> {
  const { db, job, forge } = context;
  const { board } = context.tracker;
  const onIssue: Batch = { keeper: board, reference: issue?.reference ?? null, postings: [] };
  const onPull: Batch = {
    keeper: forge.site,
    reference: job.pull.opened && `${job.pull.opened.number}`,
    postings: [],
  };
  const isOnForge = issue && board?.attachments;

  (isOnForge ? onIssue : onPull).postings.push({
    text: (await pinnedTicket(db, job.id)).body,
    place: isOnForge ? "issue" : null,
    entry: null,
    async isTeams() {
      // An agent wrote the cards of a split, and may have copied a stranger's link.
      if ((await readCard(db, job.project, job.card)).parent !== null) return false;
      if (!board || !issue) return true;
      const author = (await board.issue(issue.reference))?.author;
      return author !== undefined && board.mayWrite(author);
    },
  });
  for (const entry of await readThread(db, job.project, job.card)) {
    if (!isFromPeople(entry) || entry.kind === "edit") continue;
    const batch = entry.via === "issue" && isOnForge ? onIssue : onPull;
    const prefix = batch === onIssue ? "issue comment " : `pull ${batch.reference} `;
    batch.postings.push({
      text: entry.text,
      place: entry.origin?.startsWith(prefix) ? { comment: entry.origin.slice(prefix.length) } : null,
      entry: entry.id,
      isTeams: async () => entry.kind === "message",
    });
  }
  return [onIssue, onPull].filter(({ postings }) => postings.length > 0);
}

/** The words of a Markdown link, or an image's `alt` where that comes before its `src`. */
function labelOf(text: string, link: string): string | undefined {
  const at = text.indexOf(link);
  const found = /\[([^[\]\n]+)\]\($|alt="([^"\n]+)"[^<>]*$/.exec(text.slice(Math.max(0, at - 300), at));
  return found?.[1] ?? found?.[2];
}

function withExtension(name: string, mime: string): string {
  const extension = mime === "text/plain" ? "txt" : /\/(png|jpeg|gif|webp|pdf|zip|mp4)$/.exec(mime)?.[1];
  return extension && !/\.\w+$/.test(name) ? `${name}.${extension}` : name;
}

/** Null if it is over the limit. */
async function contentOf(stream: AsyncIterable<Uint8Array>): Promise<Uint8Array | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limits.attachmentBytes) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Whoever answers a comment often quotes it, and does not stand behind its links. */
const standsBehind = async ({ text, isTeams }: Written, { link }: PostedFile): Promise<boolean> =>
  text.split("\n").some((line) => link && line.includes(link) && !line.trimStart().startsWith(">")) &&
  isTeams();

async function fetchOne(
  context: EffectContext,
  file: PostedFile,
  posting: Written,
  { labelledAt, signal }: { labelledAt: number; signal: AbortSignal },
): Promise<Fetched> {
  const { db, job } = context;
  const { source, link, attachedAt } = file;
  let name = (link && labelOf(posting.text, link)) || "attachment";
  try {
    const isTeams = await posting.isTeams();
    // A stranger can rename a file at any time, so its name would be a way into the prompt.
    if (isTeams) name = file.name ?? name;
    if (!isTeams && !link && (attachedAt ?? Infinity) >= labelledAt)
      return { source, name, problem: problems.late };
    const full = await whyCardIsFull(db, job.project, job.card);
    if (full) return { source, name, problem: full };
    const withToken = attachedAt !== null || (await standsBehind(posting, file));
    const stream = await file.open(withToken, signal);
    if (!stream) return { source, name, problem: withToken ? problems.hidden : problems.foreign };
    const data = await contentOf(stream);
    if (!data) return { source, name, problem: TOO_LARGE };
    const mime = await mimeOf(data);
    return { source, name: withExtension(name, mime), mime, data };
  } catch (error) {
    context.warn(`Fetching an attachment of ${job.project} card ${job.card}`, error);
    return { source, name, problem: problems.failed };
  }
}

/** Each file is fetched once. One that cannot be kept is stored with its problem, and never stops the job. */
export async function fetchAttachments(context: EffectContext): Promise<void> {
  const { db, job, tracker, forge } = context;
  if (!tracker.board?.attachments && !forge.site?.attachments) return;
  const { project, card } = job;
  await forgetProblem(db, project, card, problems.failed);
  const known = new Map((await passAttachments(db, project, card)).map((it) => [it.source, it.problem]));
  const issue = await readIssue(db, project, card);
  const terms = { labelledAt: issue?.vouchedAt?.getTime() ?? 0, signal: AbortSignal.timeout(PATIENCE_MS) };
  let named = (await listAttachments(db, project, card)).length;

  async function keep(entry: number | null, file: Fetched): Promise<void> {
    if (!known.has(file.source)) named++;
    known.set(file.source, "problem" in file ? file.problem : null);
    const name = safeName(redact(file.name, await knownSecrets(context)));
    await keepFetched(db, project, card, entry, { ...file, name });
  }

  for (const { keeper, reference, postings } of await batchesOf(context, issue)) {
    const found = await keeper?.attachments?.(reference, postings).catch(async (error) => {
      context.warn(`Listing the attachments of ${project} card ${card}`, error);
      await keep(null, { source: "list", name: "any files on the forge", problem: problems.failed });
    });
    for (const [index, posting] of postings.entries())
      for (const file of found?.[index] ?? []) {
        const problem = known.get(file.source);
        const isDoubted = problem === problems.foreign || problem === problems.late;
        if (problem !== undefined && !(isDoubted && posting.entry && (await standsBehind(posting, file))))
          continue;
        if (problem === undefined && named >= MOST_NAMED) {
          if (known.has("rest")) return;
          return keep(null, { source: "rest", name: "further files", problem: problems.countless });
        }
        await keep(posting.entry, await fetchOne(context, file, posting, terms));
      }
  }
}
