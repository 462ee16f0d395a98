import { type ReactNode, useEffect, useState } from "react";

const MINUTE_MS = 60_000;

function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 1) return "<1s";
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function Elapsed({ since }: { since: string }): ReactNode {
  return duration(useNow(1000) - Date.parse(since));
}

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

function ago(minutes: number): string {
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative.format(-minutes, "minute");
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? relative.format(-hours, "hour") : relative.format(-Math.floor(hours / 24), "day");
}

export function Ago({ at }: { at: string }): ReactNode {
  const minutes = Math.floor((useNow(MINUTE_MS) - Date.parse(at)) / MINUTE_MS);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()} className="shrink-0 text-muted text-xs">
      {ago(minutes)}
    </time>
  );
}

export function Clock({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleTimeString()}
    </time>
  );
}

export function Moment({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} className="whitespace-nowrap">
      {new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}
