import { Download, File as FileIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ArtifactRunView } from "../../../core/contracts/artifacts.ts";
import { short } from "../../../core/contracts/card.ts";
import { sizeInWords } from "../../../core/formats/attachments.ts";
import { fileNote, leftOutLine, WHY_WITHHELD } from "../../../core/formats/left-out.ts";
import { inert } from "../../../core/formats/text.ts";
import { Button } from "../ui/button.tsx";
import { Mark } from "../ui/mark.tsx";
import { Prose } from "../ui/text.tsx";
import { counted } from "./counted.ts";
import { LogButton } from "./log-button.tsx";

type ArtifactFile = ArtifactRunView["files"][number];

/** How many pictures, and how many other files, are shown before a person asks for all. */
const AT_FIRST = 6;

/** A green run that has left nothing, and no longer stands for its gate, is not worth a place on the card. */
export const isTelling = ({ files, passed }: ArtifactRunView): boolean => files.length > 0 || !passed;

function Picture({ path, url, onError }: { path: string; url: string; onError(): void }): ReactNode {
  return (
    <li className="min-w-0">
      <a
        href={url}
        target="_blank"
        rel="noreferrer"
        title="Open at full size"
        className="group block rounded-md"
      >
        {/* biome-ignore lint/performance/noImgElement: the panel has no server to resize pictures */}
        <img
          src={url}
          alt=""
          loading="lazy"
          onError={onError}
          className="aspect-[16/10] w-full rounded-md border bg-sunken object-contain group-hover:border-edge"
        />
        <span className="mt-1 block text-muted text-xs [overflow-wrap:anywhere] group-hover:text-ink">
          {inert(path)}
        </span>
      </a>
    </li>
  );
}

function FileRow({ file, withheld }: { file: ArtifactFile; withheld: boolean }): ReactNode {
  const { path, size, url } = file;
  const Icon = url ? Download : FileIcon;
  const notes = [sizeInWords(size), fileNote(file, withheld)];
  return (
    <li className="flex gap-2 py-0.5">
      <Icon aria-hidden size={14} className="mt-1 shrink-0 text-muted" />
      <p className="min-w-0 [overflow-wrap:anywhere]">
        {url ? (
          <a href={url} download className="link">
            {inert(path)}
          </a>
        ) : (
          inert(path)
        )}{" "}
        <span className="whitespace-nowrap text-muted text-xs">{notes.filter(Boolean).join(" · ")}</span>
      </p>
    </li>
  );
}

/** What one run of a gate has left: its pictures, its other files as downloads, and what was not kept. */
export function RunArtifacts({ run, name }: { run: ArtifactRunView | undefined; name: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  // A file that only begins like a picture is offered as a download.
  const [broken, setBroken] = useState<string[]>([]);
  if (!run) return null;
  const { files, leftOut, problem, withheld } = run;
  const isShown = ({ isPicture, url, path }: ArtifactFile): boolean =>
    isPicture && url !== null && !broken.includes(path);
  const most = showsAll ? files.length : AT_FIRST;
  const pictures = files.filter(isShown).slice(0, most);
  const rest = files.filter((file) => !isShown(file)).slice(0, most);
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form's fields
    <div role="group" aria-label={`Artifacts of ${inert(name)}`} className="space-y-2 pl-6">
      <ul className="grid grid-cols-2 gap-3 empty:hidden sm:grid-cols-3">
        {pictures.map(({ path, url }) => (
          <Picture key={path} path={path} url={url ?? ""} onError={() => setBroken((it) => [...it, path])} />
        ))}
      </ul>
      <ul className="empty:hidden">
        {rest.map((file) => (
          <FileRow key={file.path} file={file} withheld={withheld} />
        ))}
      </ul>
      {(showsAll || pictures.length + rest.length < files.length) && (
        <Button look="quiet" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${counted(files.length, "file")}`}
        </Button>
      )}
      {withheld && <p className="text-muted text-xs">{WHY_WITHHELD}</p>}
      {leftOut.length > 0 && (
        <div className="text-muted text-xs [overflow-wrap:anywhere]">
          <p className="font-medium">Left out</p>
          <ul className="list-disc space-y-0.5 pl-4">
            {leftOut.map((group) => (
              <li key={group.why}>{inert(leftOutLine(group))}</li>
            ))}
          </ul>
        </div>
      )}
      {problem && <Prose className="text-warn text-xs">{problem}</Prose>}
    </div>
  );
}

/** Runs that no longer stand for their gate, such as the red one before a repair. Newest first. */
export function OtherRuns({ runs }: { runs: ArtifactRunView[] }): ReactNode {
  if (runs.length === 0) return null;
  const red = runs.filter(({ passed }) => !passed).length;
  return (
    <details className="box group/runs overflow-hidden">
      <summary className="flex list-none gap-2 px-4 py-2 -outline-offset-2 hover:bg-sunken">
        <span className="grow font-medium">Artifacts of other runs</span>
        <span className="self-center text-muted text-xs">
          {counted(runs.length, "run")}
          {red > 0 && `, ${red} red`}
        </span>
        <span aria-hidden className="text-muted group-open/runs:rotate-90">
          ›
        </span>
      </summary>
      <ul className="space-y-3 px-4 pt-2 pb-3">
        {runs.toReversed().map((run) => (
          <li key={run.key} className="space-y-2">
            <div className="flex gap-2">
              <Mark kind={run.passed ? "ok" : "failed"} />
              <p className="min-w-0 grow">
                {inert(run.step)} <span className="text-muted text-xs">on {short(run.commit)}</span>
              </p>
              <LogButton step={run.key} name={`${run.step}, step ${run.key}`} />
            </div>
            <RunArtifacts run={run} name={`${run.step}, step ${run.key}`} />
          </li>
        ))}
      </ul>
    </details>
  );
}
