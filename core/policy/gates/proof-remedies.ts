import type { Ending } from "../../contracts/boxes/box.ts";
import type { Check } from "../../contracts/projects/check.ts";
import type { Project } from "../../contracts/projects/project.ts";
import { boxCause } from "./box-causes.ts";
import { lackingProgram, usesDefaultImage } from "./toolchains.ts";

/** A step of a manifest that did not pass on the untouched base. */
export interface Failure {
  project: Project;
  ending: Ending;
  command: string;
  tail: string;
}

type Remedy = { remedy: string } & Pick<Check, "image">;

/** For `setup`, the exit status is known only from its log. */
const isMissing = ({ ending, tail }: Failure): boolean =>
  ending.end === "setup_failed"
    ? /It exited with status 12[67]\.$/.test(tail)
    : ending.end === "exited" && (ending.code === 126 || ending.code === 127);

function missingProgram({ project, command }: Failure): Remedy {
  const set = `beeverforge project set ${project.name}`;
  const lacking = usesDefaultImage(project) && lackingProgram([command]);
  if (lacking)
    return {
      remedy: `Use an image that has ${lacking.program}: ${set} --image ${lacking.image}`,
      image: lacking.image,
    };
  const elsewhere =
    project.box === "process"
      ? "Install it on the machine that runs the factory, which then has to be started again"
      : `Use an image that has it (${set} --image IMAGE)`;
  return { remedy: `A program is missing. ${elsewhere}, or install it under setup in the manifest.` };
}

export function remedyFor(failure: Failure): Remedy {
  const { project, ending } = failure;
  const set = `beeverforge project set ${project.name}`;
  const lack =
    ending.end === "exited" || ending.end === "setup_failed" ? boxCause(failure.tail, project.name) : null;
  if (isMissing(failure) && (!lack || lack.isProgram)) return missingProgram(failure);
  if (lack) return { remedy: `${lack.cause} ${lack.remedy}` };
  const narrowed =
    project.network === "open"
      ? project.box === "container"
        ? ` If it needs a port of Docker's machine, list host.docker.internal:PORT in --hosts.`
        : ""
      : ` If it needs a host: beeverforge project allow-host ${project.name} HOST`;
  switch (ending.end) {
    case "box_failed":
    case "out_of_disk":
      return { remedy: ending.remedy };
    case "setup_failed":
      return {
        remedy: `Correct that command in the manifest, so that it works in a fresh clone.${narrowed}`,
      };
    case "exited":
      return {
        remedy: ending.outOfMemory
          ? `It ran out of memory. Give it more: ${set} --memory-mb ${project.memoryMb * 2}`
          : `It has to pass in a fresh clone of the base branch. Repair the branch, correct the command, or add what it needs to setup.${narrowed}`,
      };
    case "timed_out":
    case "silent":
      return {
        remedy:
          "Check that it does not watch files or wait for input. If it is only slow, raise its timeout_minutes.",
      };
    default:
      return { remedy: "The sandbox was stopped or restarted meanwhile. Try again." };
  }
}
