import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { KeepsAttachments } from "../../core/ports/attachments.ts";
import type { ProjectContext } from "../registry.ts";
import type { Api } from "./api.ts";
import { ApiRefusal, hasStatus, nullOn, replaceToken } from "./refusals.ts";
import { part, type Rest } from "./rest.ts";
import type { Comment } from "./shapes.ts";

/** One repository on a server, as its tracker, forge and CI all need it. */
export interface Connection extends KeepsAttachments {
  rest: Rest;
  mayWrite(login: string): Promise<boolean>;
  /** Throws if `mayWrite` could not be answered for everybody. */
  tryMayWrite(): Promise<unknown>;
  /** The comments on an issue or a pull request, oldest first. */
  comments(number: number | string): Promise<Comment[]>;
}

export async function storedCredential(
  { vault }: ProjectContext,
  api: Pick<Api, "name" | "place" | "needs">,
): Promise<string> {
  const { credential, slug } = api.place;
  const stored = (await vault.all()).find(({ name }) => name === credential);
  if (stored) return stored.value;
  const message = `${slug} on ${api.name} needs ${credential}, which is not set.`;
  throw new Refusal("forbidden", message, replaceToken(api), { credential: true });
}

export async function hasWriteAccess(rest: Rest, login: string): Promise<boolean> {
  const shape = z.object({ permission: z.string() });
  const found = await rest.get(`/collaborators/${part(login)}/permission`, shape).catch(nullOn(404));
  return ["write", "admin", "owner"].includes(found?.permission ?? "");
}

/** Asks once for each person. The answers last as long as the ports do, which is one effect or one poll. */
export function askingOnce(ask: (login: string) => Promise<boolean>): (login: string) => Promise<boolean> {
  const answers = new LRUCache<string, boolean>({ max: 1000, fetchMethod: ask });
  return async (login) => login !== "ghost" && !login.endsWith("[bot]") && answers.forceFetch(login);
}

/** One line of `doctor` on whether the token may do something. `tolerated` are refusals for other reasons. */
export async function probe(
  name: string,
  attempt: () => Promise<unknown>,
  ...tolerated: number[]
): Promise<Check> {
  try {
    await attempt();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // A server that is silent says nothing about the token, and each further probe would wait for it again.
    if (error.code === "unavailable" && (!(error instanceof ApiRefusal) || error.status === 0)) throw error;
    if (!hasStatus(error, ...tolerated))
      return { name, status: "failed", message: error.message, remedy: error.remedy };
  }
  return { name, status: "ok", message: "The token allows it." };
}

export const identityOf = async (rest: Rest): Promise<string> =>
  JSON.stringify(await rest.get("", z.object({ id: z.number(), created_at: z.string() })));
