import { eq } from "drizzle-orm";
import { identityIn } from "../../core/formats/git-identity.ts";
import type { Db } from "../connect.ts";
import { people } from "../people/tables.ts";
import { cardIs } from "./cards.ts";
import { cards } from "./tables.ts";

/** A person as `NAME <EMAIL>`, if they have given that or their login is an address. */
export async function personAddress(db: Db, login: string): Promise<string | null> {
  const [person] = await db.select().from(people).where(eq(people.login, login));
  const fromLogin = `${login.split("@")[0]} <${login}>`;
  return person ? (person.gitAuthor ?? (identityIn(fromLogin) && fromLogin)) : null;
}

/** Who asked for a card, as `NAME <EMAIL>`. Null if their address is not known. */
export async function requesterAddress(db: Db, project: string, id: number): Promise<string | null> {
  const [card] = await db.select({ requester: cards.requester }).from(cards).where(cardIs(project, id));
  if (!card?.requester) return null;
  return "login" in card.requester ? personAddress(db, card.requester.login) : card.requester.address;
}
