export const boardPath = (project: string): string => `/board?${new URLSearchParams({ project })}`;

export const cardPath = (project: string, id: number): string =>
  `/card?${new URLSearchParams({ project, id: String(id) })}`;

export type Step = "repository" | "manifest" | "box" | "card";

/** The address of a step of adding a project. */
export const stepPath = (project: string, step: Step): string =>
  `/new-project?${new URLSearchParams({ project, step })}`;

/** The address of a project's settings, or of one of them. */
export const settingPath = (project: string, setting?: string): string =>
  `/settings?${new URLSearchParams({ edit: project, ...(setting && { setting }) })}`;

/** Keeps a view's state in the address, where it survives a reload and can be shared. Null removes a key. */
export function setQuery(changes: Record<string, string | number | null>): void {
  const query = new URLSearchParams(location.search);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) query.delete(key);
    else query.set(key, String(value));
  }
  history.replaceState(null, "", `?${query}`);
}
