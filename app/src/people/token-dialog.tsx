import { type ReactNode, useState } from "react";
import { type Scope, scopes } from "../../../core/contracts/people.ts";
import { useMay } from "../shell/installation.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, SelectField } from "../ui/field.tsx";
import { Form } from "./form.tsx";
import { makeToken } from "./lost-replies.ts";

const scopeSummaries: Record<Scope, string> = {
  read: "It reads, and changes nothing.",
  write: "It does all that your role allows, except releasing to production.",
  release: "It also releases to production, with no password asked.",
};

interface Props {
  onMade(token: string): void;
  onClose(): void;
}

export function TokenDialog({ onMade, onClose }: Props): ReactNode {
  const [scope, setScope] = useState<Scope>("write");
  const may = useMay();

  async function make(field: (name: string) => string): Promise<void> {
    const days = Number(field("days")) || undefined;
    onMade(await makeToken({ name: field("name"), scopes: [scope], days }));
  }

  return (
    <Dialog title="New token" onClose={onClose}>
      <Form submit="Make the token" send={make} onCancel={onClose}>
        <Field label="Name" name="name" hint="What it is for." required maxLength={100} autoComplete="off" />
        <SelectField
          label="Scope"
          name="scopes"
          hint={scopeSummaries[scope]}
          value={scope}
          onChange={({ target }) => setScope(target.value as Scope)}
        >
          {scopes
            .filter((it) => it !== "release" || may("approver"))
            .map((it) => (
              <option key={it}>{it}</option>
            ))}
        </SelectField>
        <SelectField label="Expires" name="days" defaultValue="90">
          {[7, 30, 90, 365].map((days) => (
            <option key={days} value={days}>
              In {days} days
            </option>
          ))}
          <option value="">Never</option>
        </SelectField>
      </Form>
    </Dialog>
  );
}
