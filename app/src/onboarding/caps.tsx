import type { ReactNode } from "react";
import type { Manifest } from "../../../core/contracts/projects/manifest.ts";
import { DEFAULT_JOB_CAP_USD } from "../../../core/contracts/spending/defaults.ts";
import { loadManifest } from "../../../core/formats/manifest/manifest.ts";
import { DailyCap } from "../settings/daily-cap.tsx";
import { dollars } from "../ui/cost.ts";
import { TextLink } from "../ui/link.tsx";
import { stepPath } from "../ui/routes.ts";
import type { Editing } from "./use-manifest.ts";

/** No job starts under a manifest that does not load, and the manifest's own step says what is wrong with it. */
function jobCapIn(text: string): Manifest["max_cost_usd"] | null {
  try {
    return loadManifest(text).manifest.max_cost_usd;
  } catch {
    return null;
  }
}

export function Caps({ manifest: { project, committed } }: { manifest: Editing }): ReactNode {
  const usd = jobCapIn(committed?.text ?? "") ?? DEFAULT_JOB_CAP_USD;
  return (
    <section aria-label="Spending caps" className="box space-y-3 p-4">
      <h2 className="font-semibold">Spending caps</h2>
      <p className="text-muted">
        {usd === "none" ? "A job has no cap." : `A job stops and asks once it has spent ${dollars(usd)}.`} To
        change that, set <code>max_cost_usd</code> in{" "}
        <TextLink href={stepPath(project, "manifest")}>the manifest</TextLink> to an amount, or to{" "}
        <code>none</code>.
      </p>
      <DailyCap />
    </section>
  );
}
