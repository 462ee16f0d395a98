import { readFileSync } from "node:fs";

/** On Linux. */
export const withChildren = (parent) => [
  parent,
  ...readFileSync(`/proc/${parent}/task/${parent}/children`, "utf8").split(" ").filter(Boolean).map(Number),
];
