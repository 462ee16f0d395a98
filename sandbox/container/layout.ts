import { tools } from "../toolbox/tools.ts";

export const root = "/beeverforge";

/** Paths in a container. They avoid anything that an image is likely to have or to declare as a volume. */
export const paths = {
  tree: `${root}/workspace`,
  store: `${root}/store`,
  home: `${root}/home`,
  runs: `${root}/runs`,
};

export const runFolder = (name: string): string => `${paths.runs}/${name}`;
export const toolFolder = (tool: string): string => `${root}/toolbox/${tool}`;

/** Commands run as this user and group, which own `paths`. */
export const boxUserId = 1000;
export const boxUser = `${boxUserId}:${boxUserId}`;

/**
 * The processes that keep the container up and copy output run as another user. So `kill -9 -1` from the box's user
 * ends all that a command left behind, and nothing else.
 */
export const keeperUser = "65534:65534";

/** These variables are added to the image's own. */
export function environment(imagePath: string): Record<string, string> {
  return {
    // What `pip install --user` puts in ~/.local/bin can be called, but cannot stand in for a program of the image.
    PATH: [...Object.keys(tools).map(toolFolder), imagePath, `${paths.home}/.local/bin`].join(":"),
    HOME: paths.home,
    CI: "true",
  };
}

export function asAssignments(env: Record<string, string>): string[] {
  return Object.entries(env).map(([name, value]) => `${name}=${value}`);
}
