import { type ReactNode, Suspense } from "react";
import { Shell } from "../../shell/shell.tsx";
import { Loading } from "../../ui/states.tsx";

export default function PanelLayout({ children }: { children: ReactNode }): ReactNode {
  // Pages read the query string, which a static export does not know, so they need a Suspense boundary.
  return (
    <Suspense fallback={<Loading />}>
      <Shell>{children}</Shell>
    </Suspense>
  );
}
