import type { ReactNode } from "react";
import { THEME_SCRIPT } from "../ui/theme.ts";
import "./theme.css";

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en" suppressHydrationWarning>
      <head>
        <script>{THEME_SCRIPT}</script>
      </head>
      <body>{children}</body>
    </html>
  );
}
