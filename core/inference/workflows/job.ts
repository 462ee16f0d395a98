import type { Service } from "../../contracts/boxes/network.ts";
import type { Pin } from "../pins.ts";
import type { Text } from "./source.ts";

// A CI job, whichever system it was written for. What only the runner knows stays in its texts as `${{ … }}`.

export type Variables = Map<string, Text>;

export interface Step {
  name: string;
  /** Scripts that run in one shell. */
  scripts: Text[];
  folder: string;
  /** Those that the step has beside the job's. */
  env: Variables;
  /** CI goes on if the step fails. */
  advisory: boolean;
}

/** Something that the draft leaves out. */
export interface Omission {
  source: Text;
  why: string;
  /** The job's commands may fail without it. */
  isNeeded?: boolean;
  /** The job publishes something from here on. */
  deploys?: boolean;
  /** The folder that it would have filled. */
  fills?: string;
}

export interface CiService extends Service {
  name: string;
  source: Text;
  /** Where CI reaches it, such as `localhost:5433`, and where a box does. */
  moved: [from: string, to: string][];
}

export interface Job {
  name: string;
  /** The job's name and place. */
  source: Text;
  steps: (Step | Omission)[];
  env: Variables;
  /** What it sets up. A version is empty if a file of the repository, or nothing, pins it. */
  tools: Pin[];
  container?: Text;
  services: (CiService | Omission)[];
  /** It runs only for some paths or base branches. */
  isFiltered: boolean;
  /** Its share of a matrix that divides the work, such as a package's name. */
  share?: string;
  /** The runner fills in `$NAME` in the values of its variables. */
  expands?: boolean;
  /** The JUnit files that the job declares. */
  report?: string;
}

export const isOmission = (it: object): it is Omission => "why" in it;
