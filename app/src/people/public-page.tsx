import type { ReactNode } from "react";
import { Brand } from "../shell/brand.tsx";

interface Props {
  title: string;
  below?: ReactNode;
  children: ReactNode;
}

/** The frame of the pages that need no session. */
export function PublicPage({ title, below, children }: Props): ReactNode {
  return (
    <main className="mx-auto max-w-md space-y-6 px-4 py-12 sm:py-28">
      <title>{`${title} · BeeverForge`}</title>
      <Brand />
      <div className="box space-y-4 p-6">
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        {children}
      </div>
      {below}
    </main>
  );
}
