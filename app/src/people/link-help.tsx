import type { ReactNode } from "react";
import { Command } from "../ui/text.tsx";

const ways = [
  ["If it runs with npm start, in its folder:", "node dist/cli.js"],
  ["If it is installed, and runs with beeverforge up:", "beeverforge"],
  ["With Docker Compose, in its folder:", "docker compose exec worker beeverforge"],
];

/** Explains how to make a password link when nobody can sign in. */
function LinkHelp({ login }: { login: string }): ReactNode {
  return ways.map(([when, program]) => (
    <div key={program} className="space-y-1">
      <p>{when}</p>
      <Command>{`${program} person password-link ${login}`}</Command>
    </div>
  ));
}

export function LostPassword({ login }: { login: string }): ReactNode {
  return (
    <>
      <p>
        Ask an admin for a password link. If no admin can make one, run one of these on BeeverForge’s own
        machine. Open the link that it prints, and choose a new password.
      </p>
      <LinkHelp login={login} />
    </>
  );
}

export function CannotChoose({ login }: { login: string }): ReactNode {
  return (
    <div className="space-y-2">
      <p>
        You have no password, and this browser’s sign-in is too old or too weak to choose one. Ask an admin
        for a password link, or make one on BeeverForge’s own machine.
      </p>
      <LinkHelp login={login} />
    </div>
  );
}
