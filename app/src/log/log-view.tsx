import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import type { StepView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { JobRef } from "../card/job-ref.ts";
import { PromptButton } from "../card/prompt-button.tsx";
import { Button } from "../ui/button.tsx";
import { setQuery } from "../ui/routes.ts";
import { Refused } from "../ui/states.tsx";
import { downloadLog } from "./download-log.ts";
import { LogText } from "./log-text.tsx";

export function LogView({ of, steps }: { of: JobRef; steps: StepView[] }): ReactNode {
  const wanted = useSearchParams().get("step");
  const logged = steps.filter(({ hasLog }) => hasLog);
  const step = logged.find(({ key }) => String(key) === wanted);
  const log = { ...of, key: step?.key };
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
        {step && <PromptButton key={step.key} of={of} step={step} />}
        <Button disabled={busy} onClick={() => attempt(() => downloadLog(log))}>
          Download log
        </Button>
      </div>
      <Refused refusal={refusal} />
      <div className="box overflow-hidden">
        <LogText
          key={`${log.job} ${log.key}`}
          log={log}
          label="Log"
          className="max-h-[max(20rem,100dvh-12rem)]"
        />
      </div>
    </div>
  );
}
