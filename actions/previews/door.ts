import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { short } from "../../core/contracts/card.ts";
import { landingPath } from "../../core/formats/landing.ts";
import { cardUrl } from "../../core/formats/links.ts";
import { ENTRY_PATH, previewIdIn, previewOrigin } from "../../core/formats/preview-address.ts";
import { findPreview, noteUse, type StoredPreview } from "../../db/previews/previews.ts";
import { isVisitor, spendLink } from "../../db/previews/visits.ts";
import { readProject } from "../../db/projects/projects.ts";
import type { PanelServices } from "../action.ts";
import { cookiesOf, visitCookie } from "./cookies.ts";
import { entryPath } from "./entry.ts";
import { type Notice, noticeHeaders, noticePage, PROGRESS_PATH } from "./notice.ts";
import { PreviewProxy, type Target } from "./proxy.ts";

/** How long a request waits for a preview that is starting. A page is then shown the log. */
const PAGE_WAIT_MS = 1000;
const OTHER_WAIT_MS = 50_000;
const RECHECK_MS = 25_000;

type Outcome =
  { target: Target } | { notice: Notice } | { progress: object } | { redirect: string; cookie?: string };

interface Door {
  takes(request: IncomingMessage): boolean;
  request(request: IncomingMessage, response: ServerResponse): Promise<void>;
  upgrade(request: IncomingMessage, socket: Duplex, early: Buffer): Promise<void>;
}

const isPage = ({ method, headers }: IncomingMessage): boolean =>
  method === "GET" &&
  (headers["sec-fetch-dest"] ?? (headers.accept?.includes("text/html") && "document")) === "document";

/** Previews under one domain are one site, so a browser sends the cookie of one along with another's requests. */
function comesFromElsewhere(request: IncomingMessage, own: string): boolean {
  const { origin, "sec-fetch-site": site = "none" } = request.headers;
  if (site === "same-origin") return false;
  return origin === undefined ? site !== "none" && !isPage(request) : origin !== own;
}

/**
 * Answers all requests that come under a preview's host name, so none of them reaches the panel or the API. It lets in
 * only those who have come through a link.
 */
export function previewDoor(
  { db, changes, previews: { url: pattern }, publicUrl }: PanelServices,
  worker: { url: string; token: string },
  warn: (what: string, error: unknown) => void,
): Door {
  const proxy = new PreviewProxy(worker);
  const idOf = (request: IncomingMessage): string | null =>
    pattern && previewIdIn(pattern, request.headers.host);
  const home = { url: publicUrl, label: "Go to the panel" };
  const refusal = (status: number, title: string, text: string): Outcome => ({
    notice: { status, title, text, link: home },
  });
  const gone = refusal(404, "There is no preview here", "A preview ends with its card's job.");

  /** Gives the preview once it is no longer starting, or as it is after `ms`. */
  async function started(first: StoredPreview, ms: number): Promise<StoredPreview | null> {
    const deadline = Date.now() + ms;
    for (;;) {
      let wake = (): void => {};
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const timer = setTimeout(wake, PAGE_WAIT_MS);
      const unsubscribe = changes.subscribe((change) => change.topic === "preview" && wake());
      try {
        const preview = await findPreview(db, { id: first.id });
        if (preview?.state !== "starting" || Date.now() >= deadline) return preview;
        await changed;
      } finally {
        clearTimeout(timer);
        unsubscribe();
      }
    }
  }

  function notRunning({ state, project, card, commit, reason, log }: StoredPreview): Outcome {
    const link = {
      url: cardUrl(publicUrl, project, card),
      label: "Go to the card",
    };
    const name = `${project} #${card}`;
    return {
      notice:
        state === "starting"
          ? { status: 503, title: `Starting ${name} at ${short(commit)}`, log, link, isStarting: true }
          : {
              status: 503,
              title: name,
              text: `${reason}\nOpen preview on the card starts it again.`,
              log,
              link,
            },
    };
  }

  async function decide(request: IncomingMessage): Promise<Outcome> {
    const id = idOf(request) ?? "";
    const found = await findPreview(db, { id });
    if (!found || !pattern || !request.url?.startsWith("/")) return gone;
    const origin = previewOrigin(pattern, id);
    if (comesFromElsewhere(request, origin))
      return refusal(403, "Refused", "The request came from another site's page.");
    const isKnown = await isVisitor(db, id, cookiesOf(request, origin).visits);

    const { pathname, searchParams } = new URL(origin + request.url);
    if (pathname === ENTRY_PATH) {
      const redirect = landingPath(searchParams.get("path"));
      const secret = request.method === "GET" && (await spendLink(db, id, searchParams.get("token") ?? ""));
      if (secret) return { redirect, cookie: visitCookie(origin, secret) };
      return isKnown
        ? { redirect }
        : refusal(
            401,
            "This link is used up",
            "It lets its holder in once. Choose Open preview on the card.",
          );
    }
    if (!isKnown)
      return isPage(request)
        ? { redirect: publicUrl + entryPath(id, request.url) }
        : refusal(401, "Not signed in", "Choose Open preview on the card.");
    // One would outlive its commit, see the links that let people in, and answer without our headers.
    if (request.headers["service-worker"])
      return refusal(403, "Refused", "A preview has no service workers.");

    await noteUse(db, found);
    const waitMs = isPage(request) || pathname === PROGRESS_PATH ? PAGE_WAIT_MS : OTHER_WAIT_MS;
    const preview = found.state === "starting" ? await started(found, waitMs) : found;
    if (!preview) return gone;
    if (pathname === PROGRESS_PATH)
      return { progress: { isStarting: preview.state === "starting", log: preview.log } };
    if (preview.state !== "running") return notRunning(preview);
    return { target: { preview, origin, project: await readProject(db, preview.project) } };
  }

  const outcomeOf = (request: IncomingMessage): Promise<Outcome> =>
    decide(request).catch((error) => {
      warn("A request to a preview", error);
      return refusal(503, "The preview cannot be reached", "Try again in a moment.");
    });

  /** A stream or a WebSocket ends when its person signs out or is removed. */
  function whileSignedIn(
    request: IncomingMessage,
    { preview, origin }: Target,
    open: ServerResponse | Duplex,
  ): void {
    const { visits } = cookiesOf(request, origin);
    const check = (): unknown =>
      isVisitor(db, preview.id, visits).then(
        (isKnown) => isKnown || open.destroy(),
        () => open.destroy(),
      );
    const timer = setInterval(check, RECHECK_MS);
    const unsubscribe = changes.subscribe(({ topic }) => topic === "people" && check());
    open.once("close", () => {
      clearInterval(timer);
      unsubscribe();
    });
  }

  return {
    takes: (request) => idOf(request) !== null,

    async request(request, response) {
      const show = (notice: Notice): unknown =>
        response.writeHead(notice.status, noticeHeaders).end(noticePage(notice));
      const outcome = await outcomeOf(request);
      if (response.destroyed) return;
      if ("notice" in outcome) show(outcome.notice);
      else if ("progress" in outcome)
        response
          .writeHead(200, { ...noticeHeaders, "content-type": "application/json" })
          .end(JSON.stringify(outcome.progress));
      else if ("redirect" in outcome) {
        const { redirect: location, cookie } = outcome;
        const headers = { location, "cache-control": "no-store", "referrer-policy": "no-referrer" };
        response.writeHead(303, { ...headers, ...(cookie && { "set-cookie": cookie }) }).end();
      } else {
        whileSignedIn(request, outcome.target, response);
        proxy.request(outcome.target, request, response, () =>
          show({ status: 502, title: "The preview did not answer", text: "Reload this page to see why." }),
        );
      }
    },

    async upgrade(request, socket, early) {
      const outcome = await outcomeOf(request);
      if (socket.destroyed) return;
      if (!("target" in outcome)) {
        const status = "notice" in outcome ? outcome.notice.status : 401;
        return void socket.end(
          `HTTP/1.1 ${status} Refused\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
        );
      }
      whileSignedIn(request, outcome.target, socket);
      proxy.upgrade(outcome.target, request, socket, early);
    },
  };
}
