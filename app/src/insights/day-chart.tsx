import type { ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";

export interface Series {
  name: string;
  /** One value for each day, in a unit that needs no fractions on the axis. Null if there is nothing to measure. */
  values: (number | null)[];
}

const colourOf = (index: number): string => `var(--color-series-${index + 1})`;

const dayNames = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });
const dayName = (day: unknown): string => dayNames.format(Date.parse(String(day)) || 0);
const axis = { tickLine: false, axisLine: false, tick: { fill: "var(--color-muted)", fontSize: 12 } };
const tooltip = { background: "var(--color-surface)", borderColor: "var(--color-edge)", borderRadius: 8 };

interface Props {
  label: string;
  kind: "bars" | "lines";
  days: string[];
  series: Series[];
  format(value: number): string;
}

/** Stacked bars or lines. With the focus on it, the arrow keys read out day by day. */
export function DayChart({ label, kind, days, series, format }: Props): ReactNode {
  const rows = days.map((day, at) => ({ day, ...series.map(({ values }) => values[at]) }));
  return (
    <>
      <ComposedChart responsive aria-label={label} data={rows} style={{ width: "100%", height: 220 }}>
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis {...axis} dataKey="day" tickFormatter={dayName} minTickGap={24} />
        <YAxis
          {...axis}
          width="auto"
          allowDecimals={false}
          tickFormatter={(value) => (value === 0 ? "0" : format(value).replaceAll(" ", "\u00a0"))}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: "var(--color-edge)" }}
          contentStyle={tooltip}
          itemStyle={{ color: "var(--color-ink)", padding: 0 }}
          labelStyle={{ fontWeight: 600 }}
          labelFormatter={dayName}
          formatter={(value) => format(Number(value))}
        />
        {series.map(({ name }, index) => {
          const both = { name, dataKey: String(index), isAnimationActive: false, fill: colourOf(index) };
          return kind === "bars" ? (
            <Bar key={name} {...both} stackId="day" maxBarSize={28} />
          ) : (
            <Line key={name} {...both} stroke={both.fill} strokeWidth={2} dot={{ r: 2 }} connectNulls />
          );
        })}
      </ComposedChart>
      <ul className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs">
        {series.map(({ name }, index) => (
          <li key={name} className="flex items-center gap-1.5">
            <span className="size-2.5 shrink-0 rounded-sm" style={{ background: colourOf(index) }} />
            {name}
          </li>
        ))}
      </ul>
    </>
  );
}
