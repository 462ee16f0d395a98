import { useRouter } from "next/navigation";
import { isLost } from "../api/changes.ts";

/**
 * Opens a page. Where Next cannot fetch one, it leaves the panel for the browser's error page. So while the connection
 * is lost this asks first, and without an answer it shows the banner instead.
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
