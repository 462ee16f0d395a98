import { type ReactNode, Suspense } from "react";
import { Brand } from "../../shell/brand.tsx";
import { UsedLink } from "../../shell/used-link.tsx";
import { Command } from "../../ui/text.tsx";

export default function SignIn(): ReactNode {
  return (
    <main className="mx-auto max-w-xl space-y-6 px-4 py-16 sm:py-28">
      <title>Sign in · BeeverForge</title>
      <Brand />
      <div className="box space-y-4 p-6">
        <h1 className="font-semibold text-xl">Sign in with a link</h1>
        <Suspense>
          <UsedLink />
        </Suspense>
        <p>Run this where BeeverForge is installed, and open the link that it prints:</p>
        <Command>beeverforge sign-in-link</Command>
        <p>With Docker Compose:</p>
        <Command>docker compose exec worker beeverforge sign-in-link</Command>
        <p className="text-muted">
          A link signs in one browser, once, within a day. If you cannot reach that machine, ask an admin for
          one.
        </p>
      </div>
    </main>
  );
}
