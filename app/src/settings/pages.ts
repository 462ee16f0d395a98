import type { PersonRole } from "../../../core/contracts/people.ts";
import { useMay } from "../shell/installation.tsx";

interface SettingsPage {
  href: string;
  label: string;
  role: PersonRole;
}

export const settingsPages: SettingsPage[] = [
  { href: "/settings", label: "Projects", role: "viewer" },
  { href: "/settings/credentials", label: "Credentials", role: "admin" },
  { href: "/settings/people", label: "People", role: "admin" },
  { href: "/settings/tokens", label: "API tokens", role: "viewer" },
  { href: "/settings/audit", label: "Audit log", role: "admin" },
  { href: "/settings/doctor", label: "Doctor", role: "admin" },
  { href: "/settings/account", label: "Your account", role: "viewer" },
];

/** Those that the person may open. */
export function useSettingsPages(): SettingsPage[] {
  const may = useMay();
  return settingsPages.filter(({ role }) => may(role));
}
