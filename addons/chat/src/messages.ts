import { type Answered, inert, type Notice, type Report, type WaitNotice } from "beeverforge/addon";
import type { Message } from "./service.ts";

const plain = (...texts: (string | null | undefined)[]): string[] =>
  texts.map((text) => inert(text ?? "").trim()).filter(Boolean);

const nameOf = ({ project, card, issue }: Notice & Pick<WaitNotice, "issue">): string =>
  `${project} ${issue && /\D/.test(issue) ? issue : `#${card}`}`;

export function waitMessage(notice: WaitNotice): Message {
  const { jobId, title, message, url, wait } = notice;
  const choices = wait?.choices ?? [];
  return {
    heading: `${nameOf(notice)} needs a person`,
    texts: plain(title, message, wait?.diagnosis && `The tech-lead says: ${wait.diagnosis}`),
    buttons: choices
      .filter(({ inPanel }) => !inPanel)
      .map(({ key, label, consequence }) => ({ label, consequence, value: `${jobId}:${wait?.id}:${key}` })),
    links: choices.filter(({ inPanel }) => inPanel).map(({ label }) => label),
    url,
  };
}

/** The answer that a button of `waitMessage` stands for. */
export function answerIn(value: string): { jobId: string; waitId: number; option: string } | null {
  const [, jobId, waitId, option] = /^([\w-]{1,40}):(\d{1,9}):(\w{1,40})$/.exec(value) ?? [];
  return jobId && option ? { jobId, waitId: Number(waitId), option } : null;
}

export function settledMessage(notice: WaitNotice, answered?: Answered): Message {
  const ours = answered?.waitId === notice.wait?.id ? answered : undefined;
  const label = notice.wait?.choices.find(({ key }) => key === ours?.option)?.label ?? ours?.option;
  return {
    ...waitMessage(notice),
    heading: `${nameOf(notice)}: ${ours ? `${ours.person} chose “${label}”` : "this no longer needs a person"}`,
    buttons: [],
    links: [],
  };
}

const news = (heading: string, { title, message, url }: Notice | Report): Message => ({
  heading,
  texts: plain(title, message),
  buttons: [],
  links: [],
  url,
});

export const endingMessage = (ending: Notice): Message => news(`${nameOf(ending)} has ended`, ending);

export const reportMessage = (report: Report): Message => news(`News from ${report.project}`, report);
