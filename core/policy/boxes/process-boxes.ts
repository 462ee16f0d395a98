import { Refusal } from "../../contracts/refusal.ts";

export const processBoxesOff = (project = "PROJECT"): Refusal =>
  new Refusal(
    "invalid",
    "Process boxes are switched off here. Under compose, one would run as root inside the sandbox, with the Docker socket.",
    `Use containers: beeverforge project set ${project} --box container`,
  );
