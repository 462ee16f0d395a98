import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";
import { cardLabel } from "../../../core/contracts/card.ts";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import { cardPath } from "../ui/routes.ts";

const WANTED = "notifications";

/** Browsers offer notifications only on HTTPS and on loopback. */
export const notificationsExist = (): boolean => isSecureContext && "Notification" in window;

export const notificationsOn = (): boolean =>
  notificationsExist() && Notification.permission === "granted" && localStorage.getItem(WANTED) === "on";

/** Turning notifications on makes the browser ask for permission. Resolves to whether they are on now. */
export async function wantNotifications(wanted: boolean): Promise<boolean> {
  if (wanted && notificationsExist()) await Notification.requestPermission();
  localStorage.setItem(WANTED, wanted ? "on" : "off");
  return notificationsOn();
}

interface Need {
  tag: string;
  title: string;
  message: string;
  path: string;
}

const needsIn = ({ waits, reports }: OutputOf<"inbox">): Need[] => [
  ...reports.filter(({ urgent }) => urgent).map((report) => ({ ...report, tag: `report ${report.id}` })),
  ...waits.map(({ project, card, reference, title, message, at }) => ({
    tag: `${project} ${card} ${at}`,
    title: `${project} ${cardLabel(card, reference)}: ${title}`,
    message,
    path: cardPath(project, card),
  })),
];

function raise({ tag, title, message }: Need, open: () => void): void {
  try {
    // Every open tab raises the notification. The browser merges those with the same tag.
    const shown = new Notification(inert(title), { body: inert(message).slice(0, 300), tag });
    shown.onclick = () => {
      focus();
      open();
      shown.close();
    };
  } catch {
    // Chrome on Android allows notifications only from a service worker. The tab's title still has the count.
  }
}

/** Raises a notification for each wait that begins, and each production that goes red, while the person looks elsewhere. */
export function useNotifications(inbox: OutputOf<"inbox"> | undefined): void {
  const router = useRouter();
  const known = useRef<Set<string>>(null);
  useEffect(() => {
    if (!inbox) return;
    const needs = needsIn(inbox);
    const fresh = needs.filter(({ tag }) => known.current?.has(tag) === false);
    known.current = new Set(needs.map(({ tag }) => tag));
    if (document.hasFocus() || !notificationsOn()) return;
    for (const need of fresh) raise(need, () => router.push(need.path));
  }, [inbox, router]);
}
