import type { ReactNode } from "react";
import { Command } from "../ui/text.tsx";

export function LinkHelp(): ReactNode {
  return (
    <div className="space-y-2 text-muted">
      <p>Ask an admin for a password link. On BeeverForge’s own machine, this prints a sign-in link:</p>
      <Command>beeverforge sign-in-link</Command>
      <p>With Docker Compose:</p>
      <Command>docker compose exec worker beeverforge sign-in-link</Command>
    </div>
  );
}

export function CannotChoose({ login }: { login: string }): ReactNode {
  return (
    <div className="space-y-2">
      <p>
        You have no password, and this browser’s sign-in is too old or too weak to choose one. Ask an admin
        for a password link, or make one on BeeverForge’s own machine:
      </p>
      <Command>{`beeverforge person password-link ${login}`}</Command>
    </div>
  );
}
