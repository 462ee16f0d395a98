/** Where each card leads. A card that is no key leads nowhere. */
export type Graph = ReadonlyMap<number, readonly number[]>;

/** The search for one card's cycle looks at no more cards, so that it stays short where thousands are in one. */
const MOST_SEARCHED = 50;

/** The cards that `start` leads to and that are not yet `seen`, each after all that it leads to. A chain may be too long for recursion. */
function walk(graph: Graph, start: number, seen: Set<number>): number[] {
  const finished: number[] = [];
  const way: { id: number; tried: number }[] = [];
  function enter(id: number): void {
    if (!seen.has(id)) way.push({ id, tried: 0 });
    seen.add(id);
  }
  enter(start);
  for (let step = way.at(-1); step; step = way.at(-1)) {
    const next = graph.get(step.id)?.[step.tried++];
    if (next !== undefined) enter(next);
    else {
      finished.push(step.id);
      way.pop();
    }
  }
  return finished;
}

/** Keeps only the edges that are part of a cycle: those within a strongly connected component, by Kosaraju's algorithm. */
export function onlyCycles(graph: Graph): Graph {
  const reversed = new Map([...graph.keys()].map((id): [number, number[]] => [id, []]));
  for (const [id, others] of graph) for (const other of others) reversed.get(other)?.push(id);
  const [seen, placed] = [new Set<number>(), new Set<number>()];
  const cycles = new Map<number, number[]>();
  for (const root of [...graph.keys()].flatMap((id) => walk(graph, id, seen)).reverse()) {
    const component = new Set(walk(reversed, root, placed));
    for (const id of component) cycles.set(id, graph.get(id)?.filter((other) => component.has(other)) ?? []);
  }
  return cycles;
}

/**
 * The shortest way from a card back to itself, in what `onlyCycles` gave. It is empty for a card that is in no cycle.
 * Where the search gives up, null stands for the rest of the way, as in `[1, 2, null, 1]`.
 */
export function cycleThrough(cycles: Graph, start: number): (number | null)[] {
  const [first] = cycles.get(start) ?? [];
  if (first === undefined) return [];
  const cameFrom = new Map<number, number | undefined>([[start, undefined]]);
  for (const id of cameFrom.keys()) {
    const others = cycles.get(id) ?? [];
    if (others.includes(start)) {
      const way = [start];
      for (let at: number | undefined = id; at !== undefined; at = cameFrom.get(at)) way.unshift(at);
      return way;
    }
    for (const next of others)
      if (cameFrom.size < MOST_SEARCHED && !cameFrom.has(next)) cameFrom.set(next, id);
  }
  return [start, first, null, start];
}
