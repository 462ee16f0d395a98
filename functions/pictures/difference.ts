import type { Area } from "../../core/contracts/pages.ts";
import type { Bitmap } from "./bitmap.ts";

/** Differences that are this close, in CSS pixels, belong to one area. */
const NEAR = 32;
const MARGIN = 6;
const MOST_AREAS = 30;

const rowOf = ({ width, data }: Bitmap, y: number): Buffer =>
  data.subarray(y * width * 4, (y + 1) * width * 4);

/** The first and last pixel in which two rows differ. */
function differingSpan(before: Buffer, after: Buffer): [number, number] {
  if (before.length !== after.length) return [0, after.length / 4 - 1];
  let [first, last] = [0, after.length - 1];
  while (before[first] === after[first]) first++;
  while (before[last] === after[last]) last--;
  return [first >> 2, last >> 2];
}

/** How many rows at the end are the same, and have only moved because the page has grown or shrunk above them. */
function movedRows(before: Bitmap, after: Bitmap): number {
  const most = before.height === after.height ? 0 : Math.min(before.height, after.height);
  let rows = 0;
  while (rows < most && rowOf(before, before.height - 1 - rows).equals(rowOf(after, after.height - 1 - rows)))
    rows++;
  return rows;
}

function joined(one: Area, other: Area): Area {
  const x = Math.min(one.x, other.x);
  const right = Math.max(one.x + one.width, other.x + other.width);
  return { x, y: one.y, width: right - x, height: other.y + other.height - one.y };
}

function withMargin({ x, y, width, height }: Area, margin: number, within: Bitmap): Area {
  const [left, top] = [Math.max(0, x - margin), Math.max(0, y - margin)];
  const right = Math.min(within.width, x + width + margin);
  return { x: left, y: top, width: right - left, height: Math.min(within.height, y + height + margin) - top };
}

/**
 * Where `after` differs from `before`, from top to bottom. Every pixel counts. With `cut`, both pages go on below their
 * pictures, so the pictures' heights say nothing.
 */
export function changedAreas(before: Bitmap, after: Bitmap, scale: number, cut: boolean): Area[] {
  const end = cut ? Math.min(before.height, after.height) : after.height - movedRows(before, after);
  const areas: Area[] = [];
  for (let y = 0; y < end; y++) {
    const [old, now] = [rowOf(before, y), rowOf(after, y)];
    if (old.equals(now)) continue;
    const [first, last] = differingSpan(old, now);
    const row = { x: first, y, width: last - first + 1, height: 1 };
    const above = areas.at(-1);
    const isNear = above && (y - above.y - above.height < NEAR * scale || areas.length === MOST_AREAS);
    if (isNear) areas[areas.length - 1] = joined(above, row);
    else areas.push(row);
  }
  // Rows were only taken out, or only empty ones put in. The place where that happened is marked.
  if (areas.length === 0 && !cut && before.height !== after.height)
    areas.push({ x: 0, y: Math.min(end, after.height - 1), width: after.width, height: 1 });
  return areas.map((area) => withMargin(area, MARGIN * scale, after));
}
