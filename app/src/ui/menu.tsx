import { Ellipsis } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactElement, ReactNode } from "react";
import { Button } from "./button.tsx";

/** `trigger` is a button. */
export function Menu({ trigger, children }: { trigger: ReactElement; children: ReactNode }): ReactNode {
  // It is not put in a portal, which would be behind an open dialog.
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="end"
        sideOffset={4}
        collisionPadding={8}
        className="floating min-w-44 text-ink text-sm"
      >
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

/** A menu behind three dots. `label` names it for screen readers. */
export function MoreMenu({ label, children }: { label: string; children: ReactNode }): ReactNode {
  const trigger = (
    <Button look="quiet" aria-label={label}>
      <Ellipsis size={16} />
    </Button>
  );
  return <Menu trigger={trigger}>{children}</Menu>;
}

export function MenuItem(props: ComponentProps<typeof DropdownMenu.Item>): ReactNode {
  return <DropdownMenu.Item className="choice" {...props} />;
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="my-1 border-t" />;
}
