/** `.ci/run` passes `--mode sample`, to end within the hour. docs/contributing.md lists what that leaves out. */
export const isSample = import.meta.env.MODE === "sample";
