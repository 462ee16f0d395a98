import type { ReactNode } from "react";
import type { Delivery } from "../../../core/contracts/releases/production.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

const looks: Record<Delivery["state"], [Tone, string]> = {
  merged: ["plain", "Not delivered yet"],
  delivered: ["good", "Delivered"],
  rolled_back: ["warn", "Rolled back"],
  reverted: ["warn", "Reverted"],
};

export function DeliveryBadge({ state }: Pick<Delivery, "state">): ReactNode {
  const [tone, label] = looks[state];
  return <Badge tone={tone}>{label}</Badge>;
}
