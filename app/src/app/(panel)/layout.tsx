import { type ReactNode, Suspense } from "react";
import { Shell } from "../../shell/shell.tsx";
import { Loading } from "../../ui/states.tsx";

export default function PanelLayout({ children }: { children: ReactNode }): ReactNode {
  // Routes are in the query, which exported files cannot know.
  return (
    <Suspense fallback={<Loading />}>
      <Shell>{children}</Shell>
    </Suspense>
  );
}
