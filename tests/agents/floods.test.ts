import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";

const factory = sharedFactory();
const peakMb = (service) =>
  /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${factory.pid(service)}/status`, "utf8"))[1] / 1024;

test("an agent that prints 600 MB, with a line of 20 MB, has its log cut, while another job goes on", async () => {
  const implement = `head -c 20000000 /dev/zero | tr '\\0' x; echo; yes "$(printf %0999d 0)" | head -c 580000000
hold flooded; echo The end; touch done.txt`;
  const loud = await factory.project({ agent: { implement } });
  const card = await loud.card();
  await (await (await factory.project()).card()).waitsOn("merge");
  loud.agent.release("flooded");
  await card.waitsOn("merge");

  const [{ units, marks, ends }] = await factory.sql`
    select sum(units)::int as units, bool_or(text like '%bytes of output were cut%') as marks, bool_or(text like '%The end%') as ends from logs`;
  expect([units < 53_000_000, marks, ends]).toEqual([true, true, true]);
  if (existsSync("/proc/self/status"))
    expect([peakMb("sandbox") < 300, peakMb("worker") < 600]).toEqual([true, true]);
});

test("a diff of 200 KB reaches the reviewer whole, and a red gate named for a rate limit is repaired", async () => {
  const shop = await factory.project({
    manifest: {
      review_mode: "blocking",
      validate: { test: "true", rate_limit_429: "echo 429 rate limit; test -e mended -o ! -e numbers.txt" },
    },
    agent: {
      implement: "seq 1000000 1025000 >numbers.txt",
      repair: "touch mended",
      review: says({ verdict: "approve", summary: "Fine", criteria: [] }),
    },
  });
  await (await shop.card()).waitsOn("merge");
  expect(shop.agent.launches()).toEqual(["implement", "repair", "review"]);
  expect(shop.agent.prompt("review").match(/^\+1\d{6}$/gm)).toHaveLength(25_001);
});
