import type { ReactNode } from "react";
import { type PersonRole, personRoles, roleSummaries } from "../../../core/contracts/people.ts";
import { optionsOf, SelectField } from "../ui/forms/field.tsx";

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
      onChange={(it) => onChange(it as PersonRole)}
    >
      {optionsOf(personRoles)}
    </SelectField>
  );
}
