import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { short } from "../../../core/contracts/card.ts";
import type { EnvironmentState, Survey } from "../../../core/contracts/releases/environments.ts";
import { inert } from "../../../core/formats/text.ts";
import { useAttempt } from "../api/use-attempt.ts";
import type { Live } from "../api/use-live.ts";
import { counted } from "../card/counted.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { OutsideLink } from "../ui/link.tsx";
import { Empty, Loading, Refused } from "../ui/states.tsx";
import { Prose } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { RollbackButton } from "./rollback.tsx";

interface TileProps {
  environment: EnvironmentState;
  survey: Survey;
  onRollBack(): void;
}

function Tile({ environment, survey, onRollBack }: TileProps): ReactNode {
  const { name, production, url, running, unknown, healthy, trouble } = environment;
  const { baseBranch, latestRelease: latest } = survey;
  return (
    <li aria-label={name} className="box space-y-2 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="font-semibold">
          <OutsideLink url={url}>{inert(name)}</OutsideLink>
        </h3>
        {production && <Badge>Production</Badge>}
        {healthy !== null && (
          <Badge tone={healthy ? "good" : "bad"}>{healthy ? "Healthy" : "Not healthy"}</Badge>
        )}
      </div>
      {running ? (
        <div className="space-y-1">
          <p className="flex flex-wrap items-center gap-2">
            <code className="text-base">{short(running.commit)}</code>
            {running.tag && <Badge tone="accent">{inert(running.tag)}</Badge>}
          </p>
          <p className="line-clamp-2">{inert(running.subject)}</p>
          <p className="text-muted text-xs">
            {running.behind > 0 ? `${counted(running.behind, "commit")} behind` : "Up to date with"}{" "}
            {inert(baseBranch)}
          </p>
        </div>
      ) : (
        <Prose className="text-muted">{`Its commit is not known. ${unknown}`}</Prose>
      )}
      {production && latest && latest.commit !== running?.commit && (
        <p className="text-warn text-xs">
          The latest release is {inert(latest.tag)}, at {short(latest.commit)}.
        </p>
      )}
      {trouble && <Prose className="text-bad text-xs">{trouble}</Prose>}
      {production && survey.rollback && <RollbackButton onClick={onRollBack} />}
    </li>
  );
}

export function Environments({ live, onRollBack }: { live: Live<Survey>; onRollBack(): void }): ReactNode {
  const { data: survey, refusal, reload } = live;
  const { busy, attempt } = useAttempt();
  return (
    <section aria-label="Environments" className="space-y-2">
      <div className="flex items-center gap-2">
        <h2 className="mr-auto font-semibold">Environments</h2>
        {survey && <Ago at={survey.at} />}
        <Button look="quiet" onClick={() => attempt(reload)}>
          <RefreshCw size={12} className={busy ? "motion-safe:animate-spin" : ""} />
          Ask again
        </Button>
      </div>
      <Refused refusal={refusal} />
      {!survey && !refusal && <Loading />}
      {survey?.environments.length === 0 && (
        <Empty title="This project declares no environments">
          <p>
            Its jobs end at the merge. List staging and prod under “environments” in
            .beeverforge/project.yaml, and they show here.
          </p>
        </Empty>
      )}
      <ul className="grid gap-3 empty:hidden sm:grid-cols-2">
        {survey?.environments.map((environment) => (
          <Tile key={environment.name} environment={environment} survey={survey} onRollBack={onRollBack} />
        ))}
      </ul>
    </section>
  );
}
