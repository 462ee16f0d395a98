import { isDraftTitle, withoutDraftMark } from "../../core/formats/pulls/title.ts";
import { commentsUnder, reserveComment } from "../../db/providers/own-comments.ts";
import type { ProjectContext } from "../registry.ts";
import type { Connection } from "./connection.ts";
import type { Pull } from "./pull-shape.ts";

export interface Rename {
  by: string;
  from: string;
  to: string;
}

/**
 * Tells the titles that people gave a pull request from the factory's. The token may be a person's, so each of the
 * factory's renames is noted beforehand, with how many the pull request had by then.
 */
export function pullTitles(
  { db, project }: ProjectContext,
  { rest, mayWrite }: Connection,
  renamesOf: (number: number) => Promise<Rename[]>,
) {
  const prefix = ({ number }: Pull): string => `title ${number} `;

  /** Only the factory and people with write access count. To mark a draft, or take the mark off, is no edit. */
  async function read(pull: Pull): Promise<{ title: string; edited: boolean; renames: number }> {
    const renames = await renamesOf(pull.number);
    const ours = (await commentsUnder(db, project.name, prefix(pull))).map(({ key }) => {
      const [, , before, ...words] = key.split(" ");
      return renames.find(({ to }, at) => at >= Number(before) && to === words.join(" "));
    });
    let [title, edited] = [renames[0]?.from ?? pull.title, false];
    for (const rename of renames) {
      if (ours.includes(rename)) title = edited ? title : rename.to;
      else if (withoutDraftMark(rename.from) !== withoutDraftMark(rename.to) && (await mayWrite(rename.by)))
        [title, edited] = [rename.to, true];
    }
    return { title: withoutDraftMark(title), edited, renames: renames.length };
  }

  return {
    /** The title as the factory or a person with write access last left it. */
    standing: async (pull: Pull): Promise<string> => (await read(pull)).title,

    /** Gives the pull request this title, unless a person has given it one. It undoes anybody else's edit. */
    async offer(pull: Pull, offered: string): Promise<void> {
      if (pull.title === offered || isDraftTitle(pull.title)) return;
      const { title: theirs, edited, renames } = await read(pull);
      const title = edited ? theirs : offered;
      if (title === pull.title.trim()) return;
      await reserveComment(db, project.name, `${prefix(pull)}${renames} ${title}`);
      await rest.send("PATCH", `/pulls/${pull.number}`, { title });
    },
  };
}
