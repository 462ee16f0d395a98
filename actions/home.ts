import { z } from "zod";
import { noticeViewSchema, reportViewSchema } from "../core/contracts/views.ts";
import { readNotices } from "../db/notices.ts";
import { readReports } from "../db/reports.ts";
import { action, nothing } from "./action.ts";

export const homeActions = {
  inbox: action({
    summary: "Every wait across projects, oldest first, the jobs that ended last, and what the roles report",
    role: "viewer",
    tool: true,
    input: nothing,
    output: z.object({
      waits: z.array(noticeViewSchema),
      endings: z.array(noticeViewSchema),
      reports: z.array(reportViewSchema),
    }),
    async run({ db }) {
      const { waits, endings } = await readNotices(db);
      const dated = <T extends { at: Date }>(notices: T[]) =>
        notices.map((notice) => ({ ...notice, at: notice.at.toISOString() }));
      return { waits: dated(waits), endings: dated(endings), reports: dated(await readReports(db)) };
    },
  }),
};
