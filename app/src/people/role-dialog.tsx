import { type ReactNode, useState } from "react";
import type { Person } from "../../../core/contracts/people.ts";
import { asRefusal, call } from "../api/call.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { RoleField } from "./role-field.tsx";

interface Props {
  person: Person;
  own: boolean;
  onClose(): void;
}

export function RoleDialog({ person, own, onClose }: Props): ReactNode {
  const { login } = person;
  const [from, setFrom] = useState(person.role);
  const [role, setRole] = useState(person.role);

  async function save(): Promise<void> {
    try {
      await call("person.set", { login, role, from });
      onClose();
    } catch (error) {
      // The refusal names the role that they have now, so the next try starts from that.
      if (asRefusal(error).code === "conflict") setFrom(person.role);
      throw error;
    }
  }

  return (
    <Dialog title={`Change the role of ${login}`} onClose={onClose}>
      <ActionForm submit="Save role" send={save} onCancel={onClose}>
        <p className="text-muted">
          {own
            ? "Only another admin can give you the admin role back."
            : `${login} is ${from}. A change counts at once.`}
        </p>
        <RoleField role={role} onChange={setRole} />
      </ActionForm>
    </Dialog>
  );
}
