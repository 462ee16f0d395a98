import { expect, onTestFinished, test } from "vitest";
import { claudeCodeHarness } from "../../adapters/harness/claude-code.ts";
import { costOf } from "../../sandbox/gateway/prices.ts";
import { dialects } from "../../sandbox/gateway/protocols.ts";
import { request, runPass } from "../harness/pass.ts";
import { startVendor } from "../support/vendor.ts";

const usage = {
  input_tokens: 1009,
  cache_read_input_tokens: 30_011,
  cache_creation_input_tokens: 7001,
  cache_creation: { ephemeral_5m_input_tokens: 4000, ephemeral_1h_input_tokens: 3001 },
  output_tokens: 503,
};

const reply = (model) =>
  [
    {
      type: "message_start",
      message: { id: "msg_1", type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Done." } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");

test.each([null, "sonnet", "haiku"])(
  "Claude Code's model %s costs at the gateway what the CLI says",
  async (model) => {
    const vendor = await startVendor((response, { body }) => {
      response.setHeader("content-type", "text/event-stream");
      return reply(body?.model);
    });
    onTestFinished(vendor.stop);
    const harness = claudeCodeHarness({ command: null, model, modelUrl: vendor.url });
    const { report } = await runPass(harness, request());
    const asked = vendor.seen.at(-1).body.model;
    expect(report.costUsd).toBeGreaterThan(0);
    expect(costOf(asked, dialects.anthropic.counts(usage), { prices: {}, api: harness.api })).toBeCloseTo(
      report.costUsd,
      8,
    );
  },
);
