import { inert } from "../../../core/formats/text.ts";
import { lineRedactor } from "../../../core/policy/secrets/secrets.ts";
import { knownSecrets } from "../../services.ts";
import type { Handler } from "../handler.ts";

const LOGS = 5;
const LOG_UNITS = 20_000;

export const ciLogs: Handler<"ci_logs"> = {
  async run(context, { red }) {
    const secrets = await knownSecrets(context);
    const logs: { name: string; text: string | null }[] = [];
    for (const check of red) {
      const room = logs.filter(({ text }) => text !== null).length < LOGS;
      const raw = room ? await context.ci.log?.(check) : null;
      const redactLine = lineRedactor(secrets);
      const lines = raw
        ? inert(raw)
            .split("\n")
            .map((line) => redactLine(line))
        : null;
      logs.push({ name: check.name, text: lines?.join("\n").slice(-LOG_UNITS) ?? null });
    }
    return { logs };
  },
};
