import { type ReactNode, useState } from "react";
import { type PersonRole, personRoles, roleSummaries } from "../../../core/contracts/people.ts";
import type { OutputOf } from "../../../main/client.ts";
import { call } from "../api/call.ts";
import { Dialog } from "../ui/dialog.tsx";
import { SelectField } from "../ui/field.tsx";
import { LoginField } from "./fields.tsx";
import { Form } from "./form.tsx";

export const roleOptions = personRoles.map((role) => <option key={role}>{role}</option>);

interface Props {
  onInvited(link: OutputOf<"invitation.create">): void;
  onClose(): void;
}

export function InviteDialog({ onInvited, onClose }: Props): ReactNode {
  const [role, setRole] = useState<PersonRole>("operator");
  return (
    <Dialog title="Invite a person" onClose={onClose}>
      <Form
        submit="Make the link"
        send={async (field) => onInvited(await call("invitation.create", { login: field("login"), role }))}
        onCancel={onClose}
      >
        <LoginField autoComplete="off" hint="The name in the audit log and in prod_approvers." />
        <SelectField
          label="Role"
          hint={roleSummaries[role]}
          value={role}
          onChange={({ target }) => setRole(target.value as PersonRole)}
        >
          {roleOptions}
        </SelectField>
      </Form>
    </Dialog>
  );
}
