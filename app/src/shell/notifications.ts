import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";
import type { NoticeView } from "../../../core/contracts/views.ts";
import { inert } from "../../../core/formats/text.ts";
import { cardPath } from "../ui/routes.ts";

const WANTED = "notifications";

/** Browsers have them only on HTTPS and on loopback. */
export const notificationsExist = (): boolean => isSecureContext && "Notification" in window;

export const notificationsOn = (): boolean =>
  notificationsExist() && Notification.permission === "granted" && localStorage.getItem(WANTED) === "on";

/** Turning them on makes the browser ask. Gives whether they are on now. */
export async function wantNotifications(wanted: boolean): Promise<boolean> {
  if (wanted && notificationsExist()) await Notification.requestPermission();
  localStorage.setItem(WANTED, wanted ? "on" : "off");
  return notificationsOn();
}

const tagOf = ({ project, card, at }: NoticeView): string => `${project} ${card} ${at}`;

function raise(wait: NoticeView, open: () => void): void {
  try {
    // Every open tab raises it. The browser shows those with the same tag as one.
    const shown = new Notification(`${wait.project} #${wait.card}: ${inert(wait.title)}`, {
      body: inert(wait.message).slice(0, 300),
      tag: tagOf(wait),
    });
    shown.onclick = () => {
      focus();
      open();
      shown.close();
    };
  } catch {
    // Chrome on Android allows them only from a service worker. The tab's title still has the count.
  }
}

/** Raises a notification for each wait that begins while the person looks elsewhere. */
export function useWaitNotifications(waits: NoticeView[] | undefined): void {
  const router = useRouter();
  const known = useRef<Set<string>>(null);
  useEffect(() => {
    if (!waits) return;
    const fresh = waits.filter((wait) => known.current?.has(tagOf(wait)) === false);
    known.current = new Set(waits.map(tagOf));
    if (document.hasFocus() || !notificationsOn()) return;
    for (const wait of fresh) raise(wait, () => router.push(cardPath(wait.project, wait.card)));
  }, [waits, router]);
}
