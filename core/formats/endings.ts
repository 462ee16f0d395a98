import type { Ending } from "../contracts/boxes/box.ts";

export const isMissingProgram = (ending: Ending): boolean =>
  ending.end === "exited" && (ending.code === 126 || ending.code === 127);

export function describeEnding(ending: Ending): string {
  switch (ending.end) {
    case "exited":
      return `it exited with status ${ending.code}${ending.code === 141 ? ", as a command does when its reader in a pipe stops early" : ""}`;
    case "timed_out":
      return "it ran past its time limit";
    case "silent":
      return "it printed nothing for too long";
    case "killed":
      return "it was stopped";
    case "setup_failed":
      return `"${ending.command}" failed`;
    case "box_failed":
    case "out_of_disk":
    case "server_failed":
      return `${ending.message}\n${ending.remedy}`;
    default:
      return "its box was lost";
  }
}
