import { type ReactNode, useState } from "react";
import { roleSummaries } from "../../../core/contracts/people.ts";
import type { OutputOf } from "../../../main/client.ts";
import { useInstallation } from "../shell/installation.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { MenuItem, MoreMenu } from "../ui/menu.tsx";
import { RoleDialog } from "./role-dialog.tsx";
import { Row } from "./rows.tsx";

interface Props {
  person: OutputOf<"person.list">[number];
  onChanged(): void;
  onPasswordLink(): void;
  onRemove(): void;
}

export function PersonRow({ person, onChanged, onPasswordLink, onRemove }: Props): ReactNode {
  const { login, role, hasPassword, fixed } = person;
  const own = useInstallation().status.data?.login === login;
  const [removing, setRemoving] = useState(false);
  const [changing, setChanging] = useState(false);
  const name = (
    <>
      {login}
      <Badge>{role}</Badge>
      {own && <Badge tone="accent">You</Badge>}
      {!hasPassword && <Badge tone="warn">No password</Badge>}
    </>
  );
  return (
    <Row name={name} detail={fixed ? "The first admin, who cannot be removed." : roleSummaries[role]}>
      {!fixed && (
        <Button aria-label={`Change role of ${login}`} onClick={() => setChanging(true)}>
          Change role
        </Button>
      )}
      <MoreMenu label={`More for ${login}`}>
        <MenuItem onSelect={onPasswordLink}>Make a password link</MenuItem>
        {!fixed && <MenuItem onSelect={() => setRemoving(true)}>Remove</MenuItem>}
      </MoreMenu>
      {removing && (
        <Confirm
          label={`Remove ${login}`}
          consequence="Their sessions, tokens and invitations end at once. What they did stays in the audit log."
          onConfirm={onRemove}
          onClose={() => setRemoving(false)}
        />
      )}
      {changing && (
        <RoleDialog
          person={person}
          own={own}
          onClose={() => {
            setChanging(false);
            onChanged();
          }}
        />
      )}
    </Row>
  );
}
