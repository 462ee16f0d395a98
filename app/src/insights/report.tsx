import { type ReactNode, useState } from "react";
import { isEstimated } from "../../../core/contracts/spending/defaults.ts";
import { knownUsd, marked, spendText } from "../../../core/formats/spend.ts";
import { type Involvement, involvements } from "../../../core/policy/board/insights.ts";
import type { OutputOf } from "../../../main/client.ts";
import { dollars } from "../ui/cost.ts";
import { Picker } from "../ui/forms/picker.tsx";
import { duration } from "../ui/time.tsx";
import { DayChart } from "./day-chart.tsx";
import { Figure, ShareBars, Tile } from "./figures.tsx";
import { type Split, seriesOf, sharesOf } from "./spend.ts";

const involvementLabels: Record<Involvement, string> = {
  automatic: "Merged by policy",
  approved: "Only approved",
  helped: "Needed an intervention",
};

const splits: [Split, string][] = [
  ["project", "By project"],
  ["model", "By model"],
];

const time = (seconds: number | null): string => (seconds === null ? "–" : duration(seconds * 1000));

export function Report({ insights: { total, days, spend } }: { insights: OutputOf<"insights"> }): ReactNode {
  const [split, setSplit] = useState<Split>("project");
  const dates = days.map(({ day }) => day);
  const noPass = spend.length === 0 && "No agent has run in this time.";
  const noCost = noPass || (knownUsd(spend) === 0 && "No pass has reported a cost.");
  const noMerge = total.merged === 0 && "No card was merged in this time.";
  return (
    <div className="space-y-3">
      <div className="grid grid-cols-2 gap-3 md:grid-cols-5">
        <Tile label="Spend" value={spendText(spend, dollars)} note="of finished passes" />
        <Tile
          label="Cards merged"
          value={total.merged.toLocaleString("en")}
          note={`${total.automatic.toLocaleString("en")} by policy alone`}
        />
        <Tile
          label="Delivered"
          value={total.delivered.toLocaleString("en")}
          note={`${total.rolledBack} rolled back, ${total.reverted} reverted`}
        />
        <Tile label="Lead time" value={time(total.leadMedianSeconds)} note="median, from pickup to merge" />
        <Tile
          label="No intervention"
          value={total.unaidedShare === null ? "–" : `${Math.round(total.unaidedShare * 100)}%`}
          note="needed an approval at most"
        />
      </div>
      <Figure
        title={marked("Spend by day", isEstimated(spend))}
        lack={noCost}
        control={<Picker label="Split the spend" value={split} options={splits} onChange={setSplit} />}
      >
        <DayChart
          label="Spend by day"
          kind="bars"
          days={dates}
          series={seriesOf(sharesOf(spend, split), dates)}
          format={(cents) => dollars(cents / 100)}
        />
      </Figure>
      <div className="grid gap-3 md:grid-cols-2">
        {splits.map(([by]) => (
          <Figure key={by} title={`Spend by ${by}`} lack={noPass}>
            <ShareBars shares={sharesOf(spend, by)} />
          </Figure>
        ))}
        <Figure title="Merges by day" lack={noMerge}>
          <DayChart
            label="Merges by day"
            kind="bars"
            days={dates}
            series={involvements.map((kind) => ({
              name: involvementLabels[kind],
              values: days.map((day) => day[kind]),
            }))}
            format={String}
          />
        </Figure>
        <Figure title="Lead time by day" lack={noMerge}>
          <DayChart
            label="Lead time by day"
            kind="lines"
            days={dates}
            series={[
              { name: "Median", values: days.map((day) => day.leadMedianSeconds) },
              { name: "90th percentile", values: days.map((day) => day.leadP90Seconds) },
            ]}
            format={time}
          />
        </Figure>
      </div>
    </div>
  );
}
