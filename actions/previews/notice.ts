import { html } from "hono/html";

/** What a visitor gets in place of the project's page. */
export interface Notice {
  status: number;
  title: string;
  text?: string;
  log?: string;
  /** A page of the panel to go on from. */
  link?: { url: string; label: string };
  /** The browser asks again at once. The request then waits for a moment, so this is no busy loop. */
  reloads?: boolean;
}

const LOG_LINES = 200;

export const noticeHeaders = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'",
  "cache-control": "no-store",
};

export const noticePage = ({ title, text, log, link, reloads }: Notice): string =>
  String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${reloads ? html`<meta http-equiv="refresh" content="0">` : ""}
<title>${title}</title>
<style>
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
  main { max-width: 56rem; margin: 3rem auto; padding: 0 1rem; }
  p, pre { white-space: pre-wrap; overflow-wrap: anywhere; }
  section { display: flex; flex-direction: column-reverse; max-height: 60vh; overflow: auto; border: 1px solid #8886; border-radius: 6px; }
  pre { margin: 0; padding: 0.75rem; font-size: 13px; }
</style>
<main>
  <h1>${title}</h1>
  ${text ? html`<p>${text}</p>` : ""}
  ${link ? html`<p><a href="${link.url}">${link.label}</a></p>` : ""}
  ${log ? html`<section aria-label="Log" tabindex="0"><pre>${log.split("\n").slice(-LOG_LINES).join("\n")}</pre></section>` : ""}
</main>`);
