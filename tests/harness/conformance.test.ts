import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { claudeCodeHarness } from "../../adapters/harness/claude-code.ts";
import { commandHarness } from "../../adapters/harness/command.ts";
import { harnessConformance } from "../ports/harness-conformance.ts";
import { claudeFolder } from "../support/model.ts";
import { scratch, scriptedModel } from "./pass.ts";

const agents = {
  async claude_code({ run, answer }) {
    const pass = { run: run ? [run] : [], answer };
    const model = await scriptedModel({ implement: pass, review: pass });
    const harness = claudeCodeHarness({ command: null, model: null, modelUrl: model.url });
    return { harness, programs: claudeFolder(), received: () => model.prompts("implement")[0] };
  },
  async command({ run, answer }) {
    const prompt = join(scratch(), "prompt");
    const command = `cat > '${prompt}'; ${run ?? ":"}; echo 'Here it is: ${JSON.stringify(answer ?? {})}'`;
    const harness = commandHarness({ command, model: null, modelUrl: null });
    return { harness, received: () => readFileSync(prompt, "utf8") };
  },
};

describe.each(Object.entries(agents))("the %s harness", (_, agent) => harnessConformance(agent));
