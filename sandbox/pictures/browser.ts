import type { Readable, Writable } from "node:stream";

/** A running Chromium. It speaks the DevTools protocol on its streams, so it opens no port. */
export interface BrowserProcess {
  input: Writable;
  output: Readable;
  /** The end of its standard error. */
  said(): string;
  close(): Promise<void>;
}

/** Runs its arguments with standard input and output as descriptors 3 and 4, which is where Chromium expects its pipe. */
export const overPipeScript = 'exec "$@" 3<&0 4>&1 </dev/null >&2';

export const browserArguments = (profile: string): string[] => [
  "--headless",
  "--remote-debugging-pipe",
  `--user-data-dir=${profile}`,
  "--no-first-run",
  "--use-mock-keychain",
  "--password-store=basic",
  "--disable-dev-shm-usage",
  "--mute-audio",
  // The browser asks for nothing by itself.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--no-pings",
  // One page always gives the same pixels.
  "--hide-scrollbars",
  "--force-color-profile=srgb",
  "--font-render-hinting=none",
  "--disable-lcd-text",
  "--disable-partial-raster",
  "--disable-checker-imaging",
  "--disable-threaded-animation",
  "--disable-background-timer-throttling",
  "--disable-renderer-backgrounding",
  "--blink-settings=imageAnimationPolicy=2",
  "--disable-gpu",
  "--enable-unsafe-swiftshader",
  "about:blank",
];

/** On Linux, Chromium's own sandbox needs rights that a container lacks, and it refuses to run as root. */
export const withoutOwnSandbox = ["--no-sandbox", "--no-zygote"];
