import type { DraftCard } from "../../core/contracts/exchange.ts";

/** A drafted card as a ticket. Its prose comes last, where no heading or fence in it can hide the rest. */
export function ticketOf({ description, criteria }: DraftCard, dependsOn: number[]): string {
  return [
    ...(dependsOn.length > 0 ? [dependsOn.map((card) => `Depends on #${card}`).join("\n")] : []),
    `## Acceptance criteria\n\n${criteria.map((criterion) => `- ${criterion}`).join("\n")}`,
    `## Context\n\n${description}\n`,
  ].join("\n\n");
}
