import type { Project } from "../../contracts/projects/project.ts";
import { allTools, IN_DEFAULT_IMAGE, programsIn, toolchains } from "../../inference/toolchains.ts";

export const usesDefaultImage = ({ box, image, dockerfile }: Project): boolean =>
  box === "container" && image === null && dockerfile === null;

/** The first program in these commands that the default image is known to lack, with an image that has it. */
export function lackingProgram(commands: string[]): { program: string; image: string } | null {
  const called = programsIn(commands);
  for (const program of called) {
    const tool = allTools.find((it) => !IN_DEFAULT_IMAGE[it] && toolchains[it].programs.includes(program));
    if (!tool) continue;
    const { image, choices } = toolchains[tool];
    return { program: program.replace(/^(mvn|gradle)w$/, "$1"), image: image(choices[0] ?? "", called) };
  }
  return null;
}
