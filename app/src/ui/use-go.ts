import { useRouter } from "next/navigation";
import { isLost } from "../api/changes.ts";

/**
 * Opens a page. If Next cannot fetch a page, it falls back to the browser's error page. So while the connection is
 * lost, this checks the server first, and shows the banner if there is no answer.
 */
export function useGo(): (href: string) => Promise<void> {
  const router = useRouter();
  return async (href) => {
    const reachable =
      !isLost() ||
      (await fetch(href, { method: "HEAD" }).then(
        ({ ok }) => ok,
        () => false,
      ));
    if (reachable) router.push(href);
    else scrollTo(0, 0);
  };
}
