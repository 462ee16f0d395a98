import { Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type PersonRole, roleSummaries } from "../../../core/contracts/people.ts";
import type { OutputOf } from "../../../main/client.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { Menu, MenuItem } from "../ui/menu.tsx";
import { roleOptions } from "./invite-dialog.tsx";
import { Row } from "./rows.tsx";

interface Props {
  person: OutputOf<"person.list">[number];
  onRole(role: PersonRole): void;
  onPasswordLink(): void;
  onRemove(): void;
}

export function PersonRow({ person, onRole, onPasswordLink, onRemove }: Props): ReactNode {
  const { login, role, hasPassword, fixed } = person;
  const own = useInstallation().status.data?.login === login;
  const [removing, setRemoving] = useState(false);
  const [stepDownTo, setStepDownTo] = useState<PersonRole | null>(null);
  const name = (
    <>
      {login}
      {own && <Badge tone="accent">You</Badge>}
      {!hasPassword && <Badge tone="warn">No password</Badge>}
    </>
  );
  const more = (
    <Button look="quiet" aria-label={`More for ${login}`}>
      <Ellipsis size={16} />
    </Button>
  );
  return (
    <Row name={name} detail={fixed ? "The first admin, who cannot be removed." : roleSummaries[role]}>
      <div className="w-30 shrink-0">
        <select
          aria-label={`Role of ${login}`}
          value={role}
          disabled={fixed}
          onChange={({ target }) => (own ? setStepDownTo : onRole)(target.value as PersonRole)}
          className="field disabled:opacity-60"
        >
          {roleOptions}
        </select>
      </div>
      <Menu trigger={more}>
        <MenuItem onSelect={onPasswordLink}>Make a password link</MenuItem>
        {!fixed && <MenuItem onSelect={() => setRemoving(true)}>Remove</MenuItem>}
      </Menu>
      {removing && (
        <Confirm
          label={`Remove ${login}`}
          consequence="Their sessions, tokens and invitations end at once. What they did stays in the audit log."
          onConfirm={onRemove}
          onClose={() => setRemoving(false)}
        />
      )}
      {stepDownTo && (
        <Confirm
          label={`Become ${stepDownTo}`}
          consequence="Only another admin can give you the admin role back."
          onConfirm={() => onRole(stepDownTo)}
          onClose={() => setStepDownTo(null)}
        />
      )}
    </Row>
  );
}
