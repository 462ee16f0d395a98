import { pictureLimits } from "../../core/contracts/boxes/pictures.ts";

// These run in the page.

/**
 * Gives both commits the same time and the same random numbers. A clock that stood still would hang loops that wait
 * for it, and leave hidden what scripts fade in. So `Date.now()`, by which animations go, runs as usual, and
 * `new Date()`, which pages print, gains a millisecond each time that it is read.
 * Whether a slow interval, such as a carousel's, has fired before the picture would be chance, so it never does.
 */
export const steadyScript = (clock: number): string => `{
  const Real = Date, start = ${clock - (clock % 60_000)}, ahead = Real.now() - start;
  let reads = 0, seed = 1;
  const now = () => Real.now() - ahead;
  globalThis.Date = Real.prototype.constructor = new Proxy(Real, {
    construct: (_, given, target) => Reflect.construct(Real, given.length > 0 ? given : [start + reads++], target),
    apply: () => new Real(start + reads++).toString(),
    get: (_, name) => (name === "now" ? now : Real[name]),
  });
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const fill = crypto.getRandomValues.bind(crypto), draw = Math.random;
  crypto.getRandomValues = (array) => {
    const bytes = new Uint8Array(fill(array).buffer, array.byteOffset, array.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = draw() * 256;
    return array;
  };
  crypto.randomUUID = () =>
    "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => Math.floor(draw() * 16).toString(16));
  const every = setInterval.bind(globalThis);
  globalThis.setInterval = (run, ms, ...rest) => every(ms >= 1000 ? () => {} : run, ms, ...rest);
}`;

/** Scrolls through the page and back, so that it loads and reveals what it holds back until it is seen. */
export const revealScript = `(async () => {
  for (const lazy of document.querySelectorAll("[loading=lazy]")) lazy.loading = "eager";
  const frame = () => new Promise((done) => requestAnimationFrame(done));
  const height = () => Math.min(document.documentElement.scrollHeight, ${pictureLimits.height});
  for (let top = innerHeight; top < height(); top += innerHeight || ${pictureLimits.height}) {
    scrollTo({ top, behavior: "instant" });
    for (let frames = 0; frames < 3; frames++) await frame();
  }
  scrollTo({ top: 0, behavior: "instant" });
  await frame();
})()`;

/** Stops what Playwright does not, and gives the page's size and text. The port differs between two process boxes. */
export const stillScript = (port: number): string => `(() => {
  for (const video of document.querySelectorAll("video")) {
    video.pause();
    if (video.currentTime > 0) video.currentTime = 0;
  }
  for (const svg of document.querySelectorAll("svg")) {
    svg.pauseAnimations?.();
    svg.setCurrentTime?.(0);
  }
  for (const bar of document.querySelectorAll("progress:not([value])")) bar.value = bar.max / 3;
  const root = document.documentElement, address = /(localhost|127\\.0\\.0\\.1):${port}\\b/g;
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode()); ) if (node.data.match(address)) node.data = node.data.replace(address, "$1");
  const extent = (name) => Math.max(root[name], document.body?.[name] ?? 0);
  return { width: extent("scrollWidth"), height: extent("scrollHeight"), text: (root.innerText ?? "").slice(0, 1e6) };
})()`;
