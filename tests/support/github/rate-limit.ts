import { Failure } from "./common.ts";

const LIMIT = 5000;

/** Counts requests for each login. Only `impose` makes them fail, so a test may poll as fast as it likes. */
export function createRateLimit() {
  const hourEnds = Math.ceil(Date.now() / 1000) + 3600;
  const counts = new Map();
  let block = { reset: 0 };
  const secondsLeft = () => Math.ceil(block.reset - Date.now() / 1000);
  return {
    /** The seconds count from the next request, so that even a slow client meets the limit. */
    impose({ seconds, secondary = false }) {
      block = { reset: 0, seconds, secondary };
    },
    enforce(resource) {
      if (block.seconds)
        block = { reset: Math.ceil(Date.now() / 1000 + block.seconds), secondary: block.secondary };
      if (secondsLeft() <= 0) return;
      if (block.secondary) {
        const headers = { "retry-after": secondsLeft() };
        throw new Failure(403, "You have exceeded a secondary rate limit.", { headers });
      }
      const failure = new Failure(403, "API rate limit exceeded");
      const errors = [{ type: "RATE_LIMITED", message: failure.message }];
      if (resource === "graphql") failure.reply = { status: 200, body: { errors } };
      throw failure;
    },
    /** Returns the reply's headers. */
    spend(login, resource, cost) {
      const key = `${login} ${resource}`;
      counts.set(key, (counts.get(key) ?? 0) + cost);
      const isSpent = secondsLeft() > 0 && !block.secondary;
      const used = isSpent ? LIMIT : Math.min(counts.get(key), LIMIT - 1);
      return {
        "x-ratelimit-limit": LIMIT,
        "x-ratelimit-used": used,
        "x-ratelimit-remaining": LIMIT - used,
        "x-ratelimit-reset": isSpent ? block.reset : hourEnds,
        "x-ratelimit-resource": resource,
      };
    },
  };
}
