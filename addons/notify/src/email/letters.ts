import type { Addressed, Member, NewWait, Notice, Report, Summary, SummaryList } from "beeverforge/addon";
import { type Block, type Mail, mailOf } from "./layout.ts";

type CardNotice = Notice & Partial<Addressed>;

/** A mail, as one person gets it. */
export type Letter = (reader: Member) => Mail;

const cardName = ({ project, card, issue }: Pick<CardNotice, "project" | "card" | "issue">): string =>
  `${project} ${issue && /\D/.test(issue) ? issue : `#${card}`}`;

function whyYou({ owner, audience }: CardNotice, reader: Member): string {
  if (!owner) return "You get this because nobody with an account in BeeverForge owns the card.";
  if (owner.login === reader.login) return "You get this because you own the card.";
  if (audience?.[0]?.some(({ login }) => login === reader.login))
    return `You get this because the card's owner, ${owner.login}, is only a viewer in BeeverForge.`;
  const trouble = owner.email ? "could not be reached by email" : "has no email address in BeeverForge";
  return `You get this because the card's owner, ${owner.login}, ${trouble}.`;
}

function ofCard(notice: CardNotice, news: string, more: Block[]): Letter {
  const heading = `${cardName(notice)} ${news}: ${notice.title}`;
  return (reader) =>
    mailOf(heading, [
      { heading },
      { quote: notice.message },
      ...more,
      ...(notice.url ? [{ button: "Open the card", url: notice.url }] : []),
      { note: `${whyYou(notice, reader)} A reply to this mail does not reach the factory.` },
    ]);
}

function section(heading: string, { count, lines }: SummaryList): Block[] {
  if (count === 0) return [];
  const items = lines.map(({ project, card, issue, title, detail, url }) => ({
    label: `${card === null ? project : cardName({ project, card, issue })}: ${title}`,
    url,
    detail,
  }));
  const rest = count - lines.length;
  return [
    { heading: `${heading}: ${count}` },
    { items },
    ...(rest > 0 ? [{ text: `And ${rest} more.` }] : []),
  ];
}

/** The reader's own come first. */
function waitsFor(reader: Member, { count, lines }: Summary["waiting"]): SummaryList {
  const yours = lines.filter(({ owner }) => owner === reader.login);
  const others = lines.filter((it) => !yours.includes(it));
  return { count, lines: [...yours.map((it) => ({ ...it, title: `${it.title} (yours)` })), ...others] };
}

function ofSummary(summary: Summary): Letter {
  const { date, red, waiting, failed, merged, released, cost, url } = summary;
  const counts = Object.entries({ waiting, failed, merged, released })
    .filter(([, { count }]) => count > 0)
    .map(([name, { count }]) => `${count} ${name}`);
  const news =
    [...(red.count > 0 ? ["production is red"] : []), ...counts].join(", ") || `${cost.text} spent`;
  return (reader) =>
    mailOf(`Summary for ${date}: ${news}`, [
      { text: `This is what the factory has done since its last summary. Spent: ${cost.text}.` },
      ...section("Red in production", red),
      ...section("Waiting for a person", waitsFor(reader, waiting)),
      ...section("Failed or stopped", failed),
      ...section("Merged", merged),
      ...section("Released", released),
      { button: "Open BeeverForge", url },
      { note: "You get this because you have an account in BeeverForge." },
    ]);
}

export const letterOf = {
  wait: (wait: NewWait): Letter =>
    ofCard(wait, "needs an answer", [
      { text: `The options: ${wait.choices.map(({ label }) => label).join(" · ")}` },
    ]),
  ending: (ending: CardNotice): Letter => ofCard(ending, "has ended", []),
  red:
    ({ title, message, url, over }: Report): Letter =>
    () =>
      mailOf(over ? `Over by now: ${title}` : title, [
        { heading: title },
        ...(over ? [{ text: "This mail was held up, and production has recovered since." }] : []),
        { quote: message },
        { button: "Open the releases", url },
      ]),
  summary: ofSummary,
};
