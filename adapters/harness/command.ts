import { Refusal } from "../../core/contracts/refusal.ts";
import type { Harness, HarnessSettings, PassEnd, PassReader } from "../../core/ports/harness.ts";
import { AnswerLines } from "./excerpts.ts";

const shellFailures: Record<number, string> = {
  126: "a program that it names cannot be run",
  127: "a program that it names is not in the box",
};

function endFor(exitCode: number | null): PassEnd {
  if (exitCode === 0) return { end: "finished" };
  if (exitCode === null) return { end: "unfinished", reason: "The agent's command was stopped." };
  const cause = shellFailures[exitCode];
  return {
    end: "unfinished",
    reason: `The agent's command exited with ${exitCode}${cause ? `: ${cause}` : ""}.`,
  };
}

function reader(): PassReader {
  const output = new AnswerLines();
  return {
    read(line) {
      output.add(line);
      return line;
    },
    // Only its exit tells that an unknown program has said everything.
    concluded: () => false,
    report: (exitCode) => ({ ...endFor(exitCode), answer: output.text(), costUsd: null, turns: null }),
  };
}

/** Any other agent CLI: the prompt on stdin, the answer on stdout, and exit 0 when it has finished. */
export function commandHarness({ command, model, modelUrl }: HarnessSettings): Harness {
  if (!command?.trim()) {
    throw new Refusal(
      "invalid",
      "The command harness has no command to run.",
      "Give the project one, like this: --harness command --command ./agent.sh",
    );
  }
  return {
    tools: [],
    credentials: [],
    launch: ({ role, prompt }) => ({
      argv: ["sh", "-c", command],
      stdin: prompt,
      env: {
        BEEVERFORGE_ROLE: role,
        ...(model && { BEEVERFORGE_MODEL: model }),
        ...(modelUrl && { BEEVERFORGE_MODEL_URL: modelUrl }),
      },
    }),
    reader,
  };
}
