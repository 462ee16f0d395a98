import { Paperclip } from "lucide-react";
import { type ClipboardEvent, type DragEvent, type ReactNode, useRef, useState } from "react";
import { limits } from "../../../core/contracts/limits.ts";
import { megabytes } from "../../../core/formats/attachments.ts";
import { Button } from "../ui/button.tsx";
import { readContent } from "../ui/forms/draft-files.ts";
import { Prose } from "../ui/text.tsx";
import { FileTile } from "./file-tile.tsx";
import type { Files } from "./use-files.ts";

const LIMITS = `${megabytes(limits.attachmentBytes)} each, and ${limits.cardAttachments} files or ${megabytes(limits.cardAttachmentBytes)} for a card.`;

interface Props {
  files: Files;
  /** The sizes of the attachments that the card has already. */
  kept?: number[];
  /** The fields that files can be pasted into or dropped on. */
  children: ReactNode;
}

export function AttachZone({ files, kept = [], children }: Props): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [problems, setProblems] = useState<string[]>([]);
  const [over, setOver] = useState(false);
  const add = (list: FileList | null): Promise<void> => files.add([...(list ?? [])], kept).then(setProblems);

  function pasted(event: ClipboardEvent): void {
    const { files: list, types } = event.clipboardData;
    // Office programs copy a picture of the text along with the text.
    if (list.length === 0 || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    add(list);
  }

  function dragged(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") add(event.dataTransfer.files);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button in it does the same for the keyboard
    <div
      onPaste={pasted}
      onDragOver={dragged}
      onDragLeave={dragged}
      onDrop={dragged}
      className={`space-y-2 rounded-md ${over ? "outline-dashed outline-2 outline-accent outline-offset-4" : ""}`}
    >
      {children}
      {files.all.length > 0 && (
        <ul aria-label="Files to send" className="flex flex-wrap gap-2">
          {files.all.map((file) => (
            <FileTile key={file.key} file={file} read={() => readContent(file.key)}>
              <Button look="quiet" aria-label={`Remove ${file.name}`} onClick={() => files.forget([file])}>
                Remove
              </Button>
            </FileTile>
          ))}
        </ul>
      )}
      {problems.length > 0 && (
        <div role="alert">
          <Prose className="text-bad">{problems.join("\n")}</Prose>
        </div>
      )}
      <div className="flex items-center gap-x-1.5 text-muted text-xs">
        <Button look="quiet" onClick={() => picker.current?.click()}>
          <Paperclip aria-hidden size={14} />
          Attach files
        </Button>
        <p>Or paste or drop them. Up to {LIMITS}</p>
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          add(target.files);
          target.value = "";
        }}
      />
    </div>
  );
}
