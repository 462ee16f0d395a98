/** What `beeverforge event send` takes. */
export const eventNames = ["card.requested", "board.changed", "deploy.reported"] as const;
export type EventName = (typeof eventNames)[number];
