/** Ends a request with one of GitHub's error replies. */
export class Failure extends Error {
  constructor(status, message, { errors, headers } = {}) {
    super(message);
    const body = { message, errors, documentation_url: "https://docs.github.com/rest", status: `${status}` };
    this.reply = { status, body, headers };
  }
}

export const invalid = (resource, error) =>
  new Failure(422, "Validation Failed", { errors: [{ resource, ...error }] });

export function found(value, message = "Not Found") {
  if (!value) throw new Failure(404, message);
  return value;
}

/** GitHub's times are whole seconds. */
export const timestamp = (ms = Date.now()) => new Date(ms).toISOString().replace(/\.\d+/, "");

// Beyond 32 bits, as GitHub's are.
let lastId = 5_000_000_000;

export function record(fields) {
  const [id, now] = [++lastId, timestamp()];
  return { id, node_id: `node_${id}`, created_at: now, updated_at: now, ...fields };
}

export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

/** The newest item for each key, newest first. */
export const newestBy = (items, key) =>
  [...new Map(items.map((item) => [key(item), item])).values()].sort((a, b) => b.id - a.id);

/** The `state`, `since`, `sort` and `direction` that GitHub's lists share. */
export function listed(items, { state = "all", since, sort = "created", direction }) {
  if (!["created", "updated"].includes(sort)) throw new Error(`the fake cannot sort by ${sort}`);
  const field = `${sort}_at`;
  const sorted = items
    .filter((item) => state === "all" || item.state === state)
    .filter((item) => !since || Date.parse(item.updated_at) >= Date.parse(since))
    .sort((a, b) => a[field].localeCompare(b[field]) || a.id - b.id);
  return direction === "desc" ? sorted.reverse() : sorted;
}
