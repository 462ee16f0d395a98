import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContext, Page } from "playwright-core";
import {
  type Picture,
  type PictureRequest,
  pictureLimits,
  screens,
} from "../../core/contracts/boxes/pictures.ts";
import { revealScript, steadyScript, stillScript } from "./page-scripts.ts";
import { PageWatch } from "./page-watch.ts";

export interface Visit extends PictureRequest {
  port: number;
}

/** How long a page's requests are waited for. Some pages never stop making them. */
const busyMs = 15_000;
const mostShots = 6;
const betweenShotsMs = 150;
const mostReloads = 4;
const mostDisturbances = 4;
/** A dev server's proxy gives these while what is behind it is still starting. */
const notReady = { statuses: [502, 503, 504], tries: 3, pauseMs: 2000 };

type Seen = Exclude<Picture, { end: "no_browser" }>;

interface Shot {
  png: Buffer;
  text: string;
  cut: boolean;
}

async function newContext(browser: Browser, { screen, clock }: Visit): Promise<BrowserContext> {
  const { scale, ...viewport } = screens[screen];
  const userAgent = `Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/${browser.version()} Mobile Safari/537.36`;
  const context = await browser.newContext({
    viewport,
    deviceScaleFactor: scale,
    ...(screen === "phone" && { isMobile: true, hasTouch: true, userAgent }),
    colorScheme: "light",
    reducedMotion: "reduce",
    locale: "en-US",
    timezoneId: "UTC",
    acceptDownloads: false,
  });
  // The sandbox keeps the time, since a page can also stall what has no limit here.
  context.setDefaultTimeout(0);
  context.on("dialog", (dialog) => dialog.dismiss().catch(() => {}));
  await context.addInitScript(steadyScript(clock));
  return context;
}

async function shoot(page: Page, { screen, port }: Visit): Promise<Shot> {
  const whole = await page.evaluate<{ width: number; height: number; text: string }>(stillScript(port));
  const least = screens[screen];
  const width = Math.min(Math.max(whole.width, least.width), pictureLimits.width);
  // A phone shrinks a wide page to fit, and its picture would otherwise have several times the pixels.
  const scale = width > 2 * least.width ? "css" : "device";
  for (let most: number = pictureLimits.height; ; most = Math.floor(most / 2)) {
    const clip = { x: 0, y: 0, width, height: Math.min(Math.max(whole.height, least.height), most) };
    const png = await page.screenshot({ fullPage: true, clip, scale, animations: "disabled" });
    if (png.length <= pictureLimits.bytes)
      return { png, text: whole.text.trim() && hash("sha256", whole.text), cut: whole.height > clip.height };
  }
}

/** Shoots until two pictures in a row are the same. */
async function shootStill(page: Page, watch: PageWatch, visit: Visit): Promise<Shot & { moving: boolean }> {
  await page.waitForLoadState("domcontentloaded");
  const deadline = Date.now() + busyMs;
  await watch.untilQuiet(deadline);
  await page.evaluate(revealScript);
  let shot: Shot | null = null;
  for (let shots = 1; ; shots++) {
    await sleep(betweenShotsMs);
    // A picture waits for the page's fonts, and those for all that is still loading.
    if (!(await watch.untilQuiet(deadline)))
      await page.evaluate('document.readyState === "complete" || stop()');
    const next = await shoot(page, visit);
    const moving = !shot?.png.equals(next.png);
    if (!moving || shots === mostShots) return { ...next, moving };
    shot = next;
  }
}

async function load(page: Page, watch: PageWatch, visit: Visit): Promise<Shot & { moving: boolean }> {
  await page.goto(`http://localhost:${visit.port}${visit.path}`, { waitUntil: "commit" });
  for (let reloads = 0; reloads <= mostReloads; reloads++) {
    const { loads } = watch;
    try {
      const shot = await shootStill(page, watch, visit);
      if (watch.loads === loads) return shot;
    } catch (error) {
      if (watch.loads === loads && !/context was destroyed/.test(String(error))) throw error;
    }
  }
  throw new Error("it keeps reloading");
}

function reasonOf(error: unknown, watch: PageWatch): string {
  const said = watch.withoutAddress(String(error instanceof Error ? error.message : error));
  if (/crashed/i.test(said)) return "it crashed the browser, perhaps for lack of memory";
  if (/Download is starting/.test(said)) return "it is a download, and no page";
  const code = /net::(\w+)/.exec(said)?.[1];
  if (code && watch.status) return `it answers with status ${watch.status} and no page (${code})`;
  return code ? `it could not be loaded (${code})` : (said.split("\n")[0] ?? "").slice(0, 300);
}

/** Each visit is a newcomer's, with no cookies, storage or cache. */
async function visitOnce(browser: Browser, visit: Visit): Promise<{ picture: Seen; watch: PageWatch }> {
  const context = await newContext(browser, visit);
  const page = await context.newPage();
  context.on("page", (popup) => popup.close().catch(() => {}));
  const watch = new PageWatch(page, visit.port);
  const seen = () => ({ status: watch.status, errors: [...watch.errors] });
  try {
    const { png, ...shot } = await load(page, watch, visit);
    return { picture: { end: "taken", png: png.toString("base64"), ...shot, ...seen() }, watch };
  } catch (error) {
    return { picture: { end: "unloaded", reason: reasonOf(error, watch), ...seen() }, watch };
  } finally {
    await context.close();
  }
}

/** What a disturbed visit shows is not the page's doing. */
async function visitUndisturbed(browser: Browser, visit: Visit): Promise<Seen> {
  for (let disturbances = 0; disturbances <= mostDisturbances; disturbances++) {
    const { picture, watch } = await visitOnce(browser, visit);
    if (!watch.wasDisturbed) return picture;
  }
  return {
    end: "unloaded",
    reason: "the network of the browser's machine kept changing",
    status: null,
    errors: [],
  };
}

export async function takePicture(browser: Browser, visit: Visit): Promise<Picture> {
  for (let tries = 1; ; tries++) {
    const picture = await visitUndisturbed(browser, visit);
    if (tries === notReady.tries || !notReady.statuses.includes(picture.status ?? 0)) return picture;
    await sleep(notReady.pauseMs);
  }
}
