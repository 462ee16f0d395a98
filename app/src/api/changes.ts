import type { ChangeNotice } from "../../../core/contracts/views.ts";

const RETRY_MS = 2000;
const SHARED_NAME = "beeverforge-changes";

/** Notices sent before `connected` are lost, so that signal means that everything has to be read again. */
export type Signal = ChangeNotice | { topic: "connected" | "lost" };
type Listener = (signal: Signal) => void;

const listeners = new Set<Listener>();
let started = false;
let lost = false;

export const isLost = (): boolean => lost;

function deliver(signal: Signal): void {
  lost = signal.topic === "lost";
  for (const listener of listeners) listener(signal);
}

function openStream(emit: Listener): void {
  const source = new EventSource("/api/v1/changes");
  source.onopen = () => emit({ topic: "connected" });
  source.onmessage = ({ data }) => emit(JSON.parse(data));
  // The browser's own retry gives up for good at the first error status, such as a proxy's 502.
  source.onerror = reopen;
  // A stream whose network has gone can stay silent without ever failing.
  addEventListener("offline", reopen);

  function reopen(): void {
    removeEventListener("offline", reopen);
    source.close();
    emit({ topic: "lost" });
    setTimeout(openStream, RETRY_MS, emit);
  }
}

/** All tabs share one stream. Browsers allow six connections to a host, so a seventh tab would never load. */
function shareStream(): void {
  const channel = new BroadcastChannel(SHARED_NAME);
  channel.onmessage = ({ data }) => deliver(data);
  navigator.locks.request(SHARED_NAME, () => {
    openStream((signal) => {
      channel.postMessage(signal);
      deliver(signal);
    });
    // The lock passes to another tab when this one closes.
    return new Promise(() => {});
  });
}

/** Returns a function that ends the subscription. */
export function subscribe(listener: Listener): () => void {
  if (!started) {
    started = true;
    // Locks exist only on HTTPS and on loopback.
    if (isSecureContext) shareStream();
    else openStream(deliver);
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}
