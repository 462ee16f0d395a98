// A person aims a click before it lands. In between, a button can move to that place: the page shifts, a dialog opens
// or closes, or one question replaces another. Nobody chose that button, so it ignores the pointer for a moment. Keys
// are not affected, since they go to the focused element, and a button that moves does not take the focus.

const HOLD_MS = 800;
/** A smaller move is ignored. It is less than the gap between two buttons, so it cannot swap one for the other. */
const SLACK_PX = 6;

const GUARDED = "[data-guarded]:not([aria-haspopup])";
/** Everything that a person may be aiming at. */
const TARGETS = `${GUARDED}, a[href], input, textarea, select, summary`;

interface Target {
  box: DOMRect;
  /** If its label changes, the same element counts as a new button. */
  label: string;
}

type Point = { x: number; y: number };

const covers = (box: DOMRect, { x, y }: Point): boolean =>
  x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

const overlap = (a: DOMRect, b: DOMRect): boolean =>
  a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

const hasMoved = (a: DOMRect, b: DOMRect): boolean =>
  Math.abs(a.left - b.left) > SLACK_PX || Math.abs(a.top - b.top) > SLACK_PX;

/** Finds everything that can be clicked now: what is in view, and not behind a dialog. */
function findTargets(): Map<HTMLElement, Target> {
  const reachable = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document;
  const view = new DOMRect(0, 0, innerWidth, innerHeight);
  const seen = new Map<HTMLElement, Target>();
  for (const target of reachable.querySelectorAll<HTMLElement>(TARGETS)) {
    const box = target.getBoundingClientRect();
    const label = target.matches(GUARDED) ? `${target.ariaLabel} ${target.textContent}` : "";
    if (box.width > 0 && overlap(box, view)) seen.set(target, { box, label });
  }
  return seen;
}

/** Guards every `Button` of the page. Returns a function that stops guarding. */
export function guardClicks(): () => void {
  const life = new AbortController();
  const held = new Map<HTMLElement, number>();
  let seen = findTargets();
  let vacated: { box: DOMRect; at: number }[] = [];
  let pointer: Point | null = null;
  let click: (Point & { on: Node; at: number }) | null = null;

  function hold(button: HTMLElement): void {
    clearTimeout(held.get(button));
    button.dataset.held = "";
    const release = (): void => {
      delete button.dataset.held;
      held.delete(button);
    };
    held.set(button, window.setTimeout(release, HOLD_MS));
  }

  /** `scrolled` says that any movement came from scrolling, which is mostly the person's own doing. */
  function look(scrolled: boolean): void {
    const [before, now] = [seen, performance.now()];
    seen = findTargets();
    const stays = (target: HTMLElement): boolean => {
      const [was, is] = [before.get(target), seen.get(target)];
      return was !== undefined && is !== undefined && was.label === is.label && !hasMoved(was.box, is.box);
    };
    vacated = scrolled ? [] : vacated.filter(({ at }) => now - at < HOLD_MS);
    for (const [target, { box }] of scrolled ? [] : before)
      if (!stays(target)) vacated.push({ box, at: now });

    const lastClick = click && now - click.at < HOLD_MS ? click : null;
    for (const [target, { box, label }] of seen) {
      if (label === "" || target.matches(":active")) continue;
      const isUnderSecondTap = lastClick && covers(box, lastClick) && !target.contains(lastClick.on);
      const isAimedAt = (pointer && covers(box, pointer)) || vacated.some((place) => overlap(place.box, box));
      const hasArrived = !scrolled && !stays(target) && (before.has(target) || isAimedAt);
      if (hasArrived || (isUnderSecondTap && !held.has(target))) hold(target);
    }
  }

  const listening = { capture: true, passive: true, signal: life.signal };
  const follow = ({ clientX: x, clientY: y }: PointerEvent): void => {
    pointer = { x, y };
  };
  addEventListener("pointermove", follow, listening);
  addEventListener("pointerdown", follow, listening);
  addEventListener("scroll", () => look(true), listening);
  addEventListener(
    "click",
    ({ clientX: x, clientY: y, target, detail }) => {
      // A click from the keyboard has a `detail` of 0, and no position.
      if (detail === 0) return;
      click = { x, y, on: target as Node, at: performance.now() };
      // Repeated taps extend the guard, since somebody who keeps tapping has not looked yet.
      for (const button of held.keys()) if (covers(button.getBoundingClientRect(), click)) hold(button);
    },
    listening,
  );

  const changes = new MutationObserver(() => look(false));
  const attributeFilter = ["class", "style", "open", "hidden", "aria-label"];
  changes.observe(document.body, { subtree: true, childList: true, characterData: true, attributeFilter });
  const sizes = new ResizeObserver(() => look(false));
  sizes.observe(document.body);
  return () => {
    life.abort();
    changes.disconnect();
    sizes.disconnect();
  };
}
