import type { Project } from "../contracts/projects/project.ts";
import { DEFAULT_AUTHOR } from "../formats/git-identity.ts";

export const authorOf = ({ author }: Project): string => author ?? DEFAULT_AUTHOR;

export const signOffOf = (project: Project): string | null => (project.signOff ? authorOf(project) : null);

export const setAuthor = ({ name }: Project): string =>
  `Give an address of the factory's account on the forge: beeverforge project set ${name} --author "NAME <EMAIL>"`;

export const setSigningKey = ({ name }: Project): string =>
  `Store an SSH private key as the credential SIGNING_KEY, add its public key to the factory's account on the forge, and run: beeverforge project set ${name} --signing-key SIGNING_KEY --author "NAME <EMAIL>"`;
