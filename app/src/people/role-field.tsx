import type { ReactNode } from "react";
import { type PersonRole, personRoles, roleSummaries } from "../../../core/contracts/people.ts";
import { SelectField } from "../ui/field.tsx";

export function RoleField({
  role,
  onChange,
}: {
  role: PersonRole;
  onChange(role: PersonRole): void;
}): ReactNode {
  return (
    <SelectField
      label="Role"
      name="role"
      hint={roleSummaries[role]}
      value={role}
      onChange={({ target }) => onChange(target.value as PersonRole)}
    >
      {personRoles.map((it) => (
        <option key={it}>{it}</option>
      ))}
    </SelectField>
  );
}
