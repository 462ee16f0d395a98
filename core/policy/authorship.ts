import type { Project } from "../contracts/projects/project.ts";
import { DEFAULT_AUTHOR } from "../formats/git-identity.ts";

export const authorOf = ({ author }: Project): string => author ?? DEFAULT_AUTHOR;

export const signOffOf = (project: Project): string | null => (project.signOff ? authorOf(project) : null);
