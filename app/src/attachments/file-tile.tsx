import { File as FileIcon } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";

/** Only these are ever shown. SVG and HTML can hold scripts, so they are downloads like any other file. */
const RASTER = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const sizeOf = (bytes: number): string =>
  bytes < 1024 ** 2 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;

interface Props {
  file: { name: string; mime: string; bytes: number; problem?: string | null };
  /** Gives its content in base64. */
  read(): Promise<string | undefined>;
  /** Its buttons. */
  children: ReactNode;
}

/** One file in a list. Give it a `key` for each file, since it reads its picture once. */
export function FileTile({ file: { name, mime, bytes, problem }, read, children }: Props): ReactNode {
  const [picture, setPicture] = useState<string | null>(null);
  const [open, setOpen] = useState(false);
  const isPicture = RASTER.includes(mime) && !problem;
  // Without its picture it is still listed, and Download says what is wrong.
  const load = useEffectEvent(() =>
    read().then(
      (data) => setPicture(data ? `data:${mime};base64,${data}` : null),
      () => {},
    ),
  );
  useEffect(() => {
    if (isPicture) load();
  }, [isPicture]);

  const image = (className: string): ReactNode => (
    // biome-ignore lint/performance/noImgElement: the panel has no server to resize pictures
    <img src={picture ?? ""} alt={inert(name)} onError={() => setPicture(null)} className={className} />
  );
  return (
    <li className={`box flex max-w-full items-center gap-2 p-1.5 ${problem ? "border-warn/50" : ""}`}>
      <div className={`grid shrink-0 place-items-center ${isPicture ? "h-16 w-24" : "size-8"}`}>
        {picture ? (
          <button type="button" title="Enlarge" onClick={() => setOpen(true)}>
            {image("h-16 w-24 rounded border bg-sunken object-contain")}
          </button>
        ) : (
          <FileIcon aria-hidden size={18} className="text-muted" />
        )}
      </div>
      <div className="min-w-0">
        <p className="px-1.5 font-medium text-xs">
          {inert(name)} {!problem && <span className="font-normal text-muted">{sizeOf(bytes)}</span>}
        </p>
        {problem && <p className="px-1.5 text-warn text-xs">No agent gets it. {inert(problem)}</p>}
        <div className="flex flex-wrap">{children}</div>
      </div>
      {open && picture && (
        <Dialog wide title={inert(name)} onClose={() => setOpen(false)}>
          {image("mx-auto max-h-[70dvh]")}
          <div className="mt-4 text-right">
            <Button onClick={() => setOpen(false)}>Close</Button>
          </div>
        </Dialog>
      )}
    </li>
  );
}
