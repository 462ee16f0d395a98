import { createHash } from "node:crypto";
import type { Ticket } from "../core/contracts/card.ts";

/** Made of the text itself, so that an edit on a forge changes it just as one in the panel does. */
export const ticketVersion = ({ title, body }: Ticket): string =>
  createHash("sha256")
    .update(JSON.stringify([title, body]))
    .digest("hex")
    .slice(0, 16);
