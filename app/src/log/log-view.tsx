import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import type { StepView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { JobRef } from "../card/job-ref.ts";
import { Button } from "../ui/button.tsx";
import { download } from "../ui/download.ts";
import { setQuery } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { LogText } from "./log-text.tsx";
import { type LogRef, pagesOf } from "./pages.ts";

async function save(log: LogRef): Promise<void> {
  const parts: string[] = [];
  let step: number | undefined;
  for await (const chunks of pagesOf(log, 0)) {
    for (const { key, name, text } of chunks) {
      parts.push(inert(key === step ? text : `== ${name} ==\n${text}`));
      step = key;
    }
  }
  download(`${log.project}-${log.card}.log`, parts);
}

export function LogView({ of, steps }: { of: JobRef; steps: StepView[] }): ReactNode {
  const wanted = useSearchParams().get("step");
  const logged = steps.filter(({ hasLog }) => hasLog);
  const log = { ...of, key: logged.find(({ key }) => String(key) === wanted)?.key };
  const { busy, refusal, attempt } = useAttempt();
  return (
    <div className="space-y-3">
      <div className="flex justify-between gap-2">
        <select
          aria-label="Step"
          value={log.key ?? ""}
          onChange={({ target }) => setQuery({ step: target.value || null })}
          className="field min-w-0 max-w-xs"
        >
          <option value="">All steps</option>
          {logged.map(({ key, name, state }, index) => (
            <option key={key} value={key}>
              {`${index + 1}. ${inert(name)}${state === "ok" ? "" : ` (${state})`}`}
            </option>
          ))}
        </select>
        <Button disabled={busy} onClick={() => attempt(() => save(log))}>
          Download log
        </Button>
      </div>
      <Refused refusal={refusal} />
      <LogText key={`${log.job} ${log.key}`} log={log} />
    </div>
  );
}
