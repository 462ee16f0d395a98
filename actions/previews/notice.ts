import { hash } from "node:crypto";
import { html, raw } from "hono/html";

/** What a visitor gets in place of the project's page. */
export interface Notice {
  status: number;
  title: string;
  text?: string;
  log?: string;
  /** A page of the panel to go on from. */
  link?: { url: string; label: string };
  /** The page follows the log, and reloads once the preview has started. */
  isStarting?: boolean;
}

/** Gives `{ isStarting, log }`. It waits for a moment first, so asking again at once is no busy loop. */
export const PROGRESS_PATH = "/.beeverforge/progress";

const follow = `(async () => {
  for (let isStarting = true; isStarting; ) {
    const progress = await fetch("${PROGRESS_PATH}").then((reply) => reply.json()).catch(() => ({}));
    const shown = document.querySelector("pre");
    if (progress.log && progress.log !== shown.textContent) shown.textContent = progress.log;
    isStarting = progress.isStarting;
  }
  location.reload();
})();`;

export const noticeHeaders = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": `default-src 'self'; script-src 'sha256-${hash("sha256", follow, "base64")}'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'`,
  "cache-control": "no-store",
};

export const noticePage = ({ title, text, log, link, isStarting }: Notice): string =>
  String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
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
  ${log || isStarting ? html`<section aria-label="Log" tabindex="0"><pre>${log}</pre></section>` : ""}
</main>
${isStarting ? html`<script>${raw(follow)}</script>` : ""}`);
