import { type ChangeEvent, type ReactNode, useRef, useState } from "react";
import { inert } from "../../../core/formats/text.ts";
import {
  importNote,
  isTicketFile,
  loadFolder,
  type TicketFile,
} from "../../../core/formats/tickets/folder.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { counted } from "../card/counted.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Refused } from "../ui/states.tsx";

type Preview = OutputOf<"card.preview-import">;

/** A browser puts the folder's own name before each path. */
const pathOf = (file: File): string => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;

function Picker({
  label,
  folder,
  disabled,
  onPick,
}: {
  label: string;
  folder?: boolean;
  disabled: boolean;
  onPick(files: File[]): void;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  function picked({ target }: ChangeEvent<HTMLInputElement>): void {
    onPick([...(target.files ?? [])]);
    // Choosing the same files again, once they are corrected, has to count as a change.
    target.value = "";
  }
  return (
    <>
      <Button disabled={disabled} onClick={() => input.current?.click()}>
        {label}
      </Button>
      <input
        ref={input}
        hidden
        type="file"
        multiple
        {...(folder ? { webkitdirectory: "" } : { accept: ".md,.markdown" })}
        onChange={picked}
      />
    </>
  );
}

function Tickets({ preview, skipped }: { preview: Preview; skipped: number }): ReactNode {
  const fresh = preview.filter(({ state }) => state === "new").length;
  return (
    <>
      <p role="status" className="font-medium">
        {fresh > 0
          ? `${counted(fresh, "card")} will be created, in this order.`
          : "All of these have their cards."}
        {skipped > 0 && (
          <span className="font-normal text-muted"> Left out: {counted(skipped, "other file")}.</span>
        )}
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard has to reach that */}
      <ol aria-label="Preview" tabIndex={0} className="box max-h-[40dvh] divide-y overflow-y-auto">
        {preview.map((ticket) => (
          <li key={ticket.file} className="px-3 py-1.5">
            <p className="font-medium">
              {ticket.card && `#${ticket.card} `}
              {inert(ticket.title)}
            </p>
            <p className={`text-xs ${ticket.state === "differs" ? "text-warn" : "text-muted"}`}>
              {inert([ticket.file, importNote(ticket)].filter(Boolean).join(" · "))}
            </p>
          </li>
        ))}
      </ol>
    </>
  );
}

interface Props {
  project: string;
  onChange(): void;
  onClose(): void;
}

export function ImportTickets({ project, onChange, onClose }: Props): ReactNode {
  const [chosen, setChosen] = useState<{ files: TicketFile[]; preview: Preview; skipped: number } | null>(
    null,
  );
  const { busy, refusal, attempt } = useAttempt(onChange);

  async function read(all: File[]): Promise<void> {
    setChosen(null);
    const files = await loadFolder(
      all
        .filter((file) => isTicketFile(pathOf(file)))
        .map((file) => ({
          name: pathOf(file),
          size: file.size,
          bytes: async () => new Uint8Array(await file.arrayBuffer()),
        })),
    );
    const preview = await call("card.preview-import", { project, files });
    setChosen({ files, preview, skipped: all.length - files.length });
  }

  const picking = { disabled: busy, onPick: (files: File[]) => attempt(() => read(files)) };
  const importing = (todo: boolean) => ({
    disabled: busy || !chosen,
    onClick: () =>
      chosen && attempt(() => call("card.import", { project, files: chosen.files, todo }).then(onClose)),
  });
  return (
    <Dialog wide title={`Import tickets into ${project}`} onClose={onClose}>
      <div className="space-y-3">
        <p className="text-muted">
          Each Markdown file becomes a card. One may depend on another, as in “Depends on cart.md”. If any
          file is wrong, no card is created.
        </p>
        <div className="flex flex-wrap gap-2">
          <Picker folder label="Choose a folder" {...picking} />
          <Picker label="Choose files" {...picking} />
        </div>
        {chosen && <Tickets preview={chosen.preview} skipped={chosen.skipped} />}
        <Refused refusal={refusal} />
        <div className="flex flex-wrap justify-end gap-2 pt-1">
          <Button onClick={onClose}>Close</Button>
          <Button {...importing(false)}>Import to Backlog</Button>
          <Button look="primary" {...importing(true)}>
            Import to To do
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
