import type { ReactNode } from "react";
import type { AttachmentView } from "../../../core/contracts/thread.ts";
import type { CardView } from "../../../core/contracts/views.ts";
import { call } from "../api/call.ts";
import { useAttempt } from "../api/use-attempt.ts";
import { useMay } from "../shell/installation.tsx";
import { fromBase64 } from "../ui/base64.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmButton } from "../ui/dialog.tsx";
import { download } from "../ui/download.ts";
import { Refused } from "../ui/states.tsx";
import { FileTile } from "./file-tile.tsx";

interface Props {
  card: Pick<CardView, "project" | "id">;
  attachments: AttachmentView[];
  onChange(): void;
}

/** The files of a ticket, or of one message. */
export function Attachments({ card: { project, id: card }, attachments, onChange }: Props): ReactNode {
  const may = useMay();
  const { busy, refusal, attempt } = useAttempt(onChange);
  const read = async (id: number): Promise<string> =>
    (await call("card.attachment", { project, card, id })).data;
  if (attachments.length === 0) return null;
  return (
    <>
      <ul aria-label="Attachments" className="flex flex-wrap gap-2">
        {attachments.map(({ id, ...file }) => (
          <FileTile key={id} file={file} read={() => read(id)}>
            {!file.problem && (
              <Button
                look="quiet"
                aria-label={`Download ${file.name}`}
                disabled={busy}
                onClick={() => attempt(async () => download(file.name, [fromBase64(await read(id))]))}
              >
                Download
              </Button>
            )}
            {may("operator") && (
              <ConfirmButton
                look="quiet"
                aria-label={`Remove ${file.name}`}
                label="Remove the file"
                consequence={`${file.name} is deleted from the card, and later passes do not get it.`}
                onConfirm={() => attempt(() => call("card.detach", { project, card, id }))}
              >
                Remove
              </ConfirmButton>
            )}
          </FileTile>
        ))}
      </ul>
      <Refused refusal={refusal} project={project} />
    </>
  );
}
