import type { PersonRole } from "../../../core/contracts/people.ts";
import { optionRoles } from "../../../core/contracts/wait.ts";

const roles: Partial<Record<string, PersonRole>> = optionRoles;

export const roleFor = (option: string): PersonRole => roles[option] ?? "operator";
