import { type ReactNode, useState } from "react";
import { call } from "../api/call.ts";
import { useLive } from "../api/use-live.ts";
import { useMay } from "../shell/installation.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { Field } from "../ui/forms/field.tsx";
import { Section } from "../ui/text.tsx";

/** Only somebody who can write cards is ever a co-author. */
export function CommitAuthor(): ReactNode {
  const { data, reload } = useLive("co-author.show", {});
  const [saved, setSaved] = useState(false);
  if (!useMay()("operator") || !data) return null;

  async function save(field: (name: string) => string): Promise<void> {
    setSaved(false);
    await call("co-author.set", { author: field("author").trim() || null });
    setSaved(true);
  }

  return (
    <Section title="Commits">
      <div className="max-w-md space-y-3">
        <ActionForm submit="Save co-author" send={save} after={reload}>
          <Field
            label="Co-author"
            name="author"
            hint="The commits of the cards that you ask for credit you under this name and address."
            placeholder="NAME <EMAIL>"
            defaultValue={data.author ?? ""}
            spellCheck={false}
          />
        </ActionForm>
        {saved && (
          <p role="status" className="text-good">
            It is saved.
          </p>
        )}
      </div>
    </Section>
  );
}
