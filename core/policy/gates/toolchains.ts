import type { Project } from "../../contracts/projects/project.ts";
import { images } from "../../inference/compiled.ts";

export const usesDefaultImage = ({ box, image, dockerfile }: Project): boolean =>
  box === "container" && image === null && dockerfile === null;

/** The first program in these commands that the default image is known to lack, with an image that has it. */
export function lackingProgram(commands: string[]): { program: string; image: string } | null {
  const [, called] = /(?:^|[;&|(\n]|\bsh )\s*(?:\.\/)?(go|cargo|mvn)w?\s/.exec(commands.join("\n")) ?? [];
  const found = Object.entries(images).find(([program]) => program === called);
  return found ? { program: found[0], image: found[1] } : null;
}
