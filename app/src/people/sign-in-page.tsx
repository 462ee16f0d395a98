"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, Suspense } from "react";
import { landingPath } from "../../../core/formats/landing.ts";
import { post } from "../api/call.ts";
import { ActionForm } from "../ui/forms/action-form.tsx";
import { LoginField, PresentPassword } from "./fields.tsx";
import { LostPassword } from "./link-help.tsx";
import { PublicPage } from "./public-page.tsx";

function UsedLink(): ReactNode {
  if (useSearchParams().get("link") !== "used") return null;
  return (
    <p role="alert" className="rounded-md border border-warn/40 bg-warn-soft px-3 py-2">
      That link has been used or has expired. Give your password, or get a new link.
    </p>
  );
}

async function signIn(field: (name: string) => string): Promise<void> {
  await post("/auth/sign-in", { login: field("login"), password: field("password") });
  location.replace(landingPath(new URLSearchParams(location.search).get("next")));
}

export function SignInPage(): ReactNode {
  const help = (
    <section className="space-y-2 px-1 text-muted">
      <h2 className="font-medium text-ink">No password, or lost it?</h2>
      <LostPassword login="admin" />
    </section>
  );
  return (
    <PublicPage title="Sign in" below={help}>
      <Suspense>
        <UsedLink />
      </Suspense>
      <ActionForm submit="Sign in" send={signIn}>
        <LoginField autoComplete="username" autoFocus />
        <PresentPassword />
      </ActionForm>
    </PublicPage>
  );
}
