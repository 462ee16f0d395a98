import { Check, CircleUser, LogOut } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { forgetDrafts } from "../ui/forms/drafts.ts";
import { Link } from "../ui/link.tsx";
import { Menu, MenuItem, MenuSeparator } from "../ui/menu.tsx";
import { chooseTheme, currentTheme, themes } from "../ui/theme.ts";
import { useInstallation } from "./installation.tsx";

const themeLabels = { system: "System theme", light: "Light", dark: "Dark" };

function ThemeChoice(): ReactNode {
  const [current] = useState(currentTheme);
  return (
    <DropdownMenu.RadioGroup value={current}>
      {themes.map((theme) => (
        <DropdownMenu.RadioItem
          key={theme}
          value={theme}
          onSelect={() => chooseTheme(theme)}
          className="choice justify-between"
        >
          {themeLabels[theme]}
          {theme === current && <Check size={14} />}
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

export function PersonMenu({ className }: { className: string }): ReactNode {
  const person = useInstallation().status.data;
  const signOut = useRef<HTMLFormElement>(null);
  const trigger = (
    <button type="button" aria-label={`Signed in as ${person?.login ?? "…"}`} className={className}>
      <CircleUser size={16} className="shrink-0" />
      <span className="grow truncate text-left">{person?.login}</span>
      {person?.role !== person?.login && <span className="font-normal text-xs">{person?.role}</span>}
    </button>
  );
  return (
    <form ref={signOut} method="post" action="/auth/sign-out" onSubmit={() => forgetDrafts()}>
      <Menu trigger={trigger}>
        <MenuItem asChild>
          <Link href="/settings/account">Your account</Link>
        </MenuItem>
        <MenuSeparator />
        <ThemeChoice />
        <MenuSeparator />
        <MenuItem onSelect={() => signOut.current?.requestSubmit()}>
          <LogOut size={14} />
          Sign out
        </MenuItem>
      </Menu>
    </form>
  );
}
