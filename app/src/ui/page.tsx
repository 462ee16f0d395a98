import type { ReactNode } from "react";
import { PageTitle } from "../shell/installation.tsx";

const widths = { narrow: "max-w-3xl", medium: "max-w-5xl" };

interface Props {
  title: string;
  width?: keyof typeof widths;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, width = "narrow", actions, children }: Props): ReactNode {
  return (
    <div className={`mx-auto space-y-5 ${widths[width]}`}>
      <PageTitle>{title}</PageTitle>
      <div className="flex min-h-9 flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
