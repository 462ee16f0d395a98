import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request } from "playwright-core";
import { pictureLimits } from "../../core/contracts/boxes/pictures.ts";

const quietMs = 400;
/** These stay open for as long as the page does. */
const streams = ["eventsource", "media", "websocket"];

/** Follows what a page asks for and complains of. Only its latest load counts, since dev servers reload their first. */
export class PageWatch {
  status: number | null = null;
  loads = 0;
  /** Chromium drops requests when an address of its machine changes, as one does whenever a container starts there. */
  wasDisturbed = false;
  readonly errors = new Set<string>();
  private readonly open = new Set<Request>();
  private busyAt = Date.now();

  constructor(
    page: Page,
    private readonly port: number,
  ) {
    const isLoad = (request: Request): boolean =>
      request.isNavigationRequest() && request.frame() === page.mainFrame();
    const ended = (request: Request): void => {
      if (this.open.delete(request)) this.busyAt = Date.now();
    };
    page.on("request", (request) => {
      if (isLoad(request)) this.beginLoad();
      if (!streams.includes(request.resourceType())) this.open.add(request);
    });
    page.on("requestfinished", ended).on("requestfailed", ended);
    page.on("requestfailed", (request) => {
      this.wasDisturbed ||= request.failure()?.errorText === "net::ERR_NETWORK_CHANGED";
    });
    page.on("response", (response) => {
      if (isLoad(response.request())) this.status = response.status();
    });
    page.on("pageerror", ({ name, message }) => this.note(`Uncaught ${name && `${name}: `}${message}`));
    page.on("console", (message) => {
      if (message.type() !== "error" && message.type() !== "assert") return;
      const [text, { url }] = [message.text(), message.location()];
      if (!text.startsWith("Failed to load resource")) this.note(text);
      // The page's own status is told apart from its errors, and a browser asks for an icon whenever it likes.
      else if (url !== page.url().replace(/#.*/, "") && !url.endsWith("/favicon.ico"))
        this.note(`${text}: ${url}`);
    });
  }

  /** Waits until the page has asked for nothing for a moment. False if that has not happened by the deadline. */
  async untilQuiet(deadline: number): Promise<boolean> {
    while (this.open.size > 0 || Date.now() - this.busyAt < quietMs) {
      if (Date.now() > deadline) return false;
      await sleep(25);
    }
    return true;
  }

  /** Takes the server's own address out of a text, since its port differs from one start to the next. */
  withoutAddress(text: string): string {
    const own = new RegExp(`(\\w+://)?(localhost|127\\.0\\.0\\.1):${this.port}\\b(/?)`, "g");
    return text.replace(own, (_, _scheme, host, slash) => slash || host);
  }

  private beginLoad(): void {
    this.loads++;
    this.status = null;
    this.errors.clear();
    this.open.clear();
  }

  private note(error: string): void {
    if (this.errors.size < pictureLimits.errors)
      this.errors.add(this.withoutAddress(error.slice(0, pictureLimits.errorUnits)));
  }
}
