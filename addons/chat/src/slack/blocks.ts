import type { Button, KnownBlock, PlainTextElement } from "@slack/web-api";
import { type AnswerButton, fit, type Message } from "../service.ts";

// The numbers are Block Kit's limits. Slack reads no markup, link or mention in `plain_text`.

export const ANSWER_ACTION = "answer";

const plain = (text: string, units: number): PlainTextElement => ({
  type: "plain_text",
  text: fit(text, units),
  emoji: false,
});

/** Escapes a message's own `text`, in which these three characters would make links and mentions. */
export const escaped = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const answerButton = ({ label, value, consequence }: AnswerButton, index: number): Button => ({
  type: "button",
  action_id: `${ANSWER_ACTION}-${index}`,
  text: plain(label, 75),
  value,
  ...(consequence && {
    style: "danger",
    confirm: {
      title: plain(label, 100),
      text: plain(consequence, 300),
      confirm: plain("Go ahead", 30),
      deny: plain("Cancel", 30),
    },
  }),
});

export function slackMessage({ heading, texts, buttons, links, url }: Message): {
  text: string;
  blocks: KnownBlock[];
} {
  const labels = [...links.map((label) => `${label} (in the panel)`), "Open in the panel"];
  const elements = [
    ...buttons.map(answerButton),
    ...(url ? labels : []).map(
      (label, index): Button => ({ type: "button", action_id: `open-${index}`, text: plain(label, 75), url }),
    ),
  ];
  return {
    // A notification shows this text.
    text: escaped(fit([heading, ...texts.slice(0, 1)].join(": "), 500)),
    blocks: [
      { type: "header", text: plain(heading, 150) },
      ...texts.map((text): KnownBlock => ({ type: "section", text: plain(text, 3000) })),
      ...(elements.length > 0 ? [{ type: "actions" as const, elements: elements.slice(0, 25) }] : []),
    ],
  };
}
