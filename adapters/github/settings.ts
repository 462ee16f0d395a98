import type { Project } from "../../core/contracts/projects/project.ts";
import { inGroup, optionalText } from "../../core/contracts/projects/setting.ts";

export const githubSettings = inGroup("Repository", {
  githubApp: optionalText("GitHub App ID", "The App to act as, with its key in GITHUB_APP_PRIVATE_KEY", {
    schema: ({ z }) =>
      z
        .string()
        .trim()
        .regex(/^[\w.]+$/, "Give the App ID or the Client ID")
        .nullable(),
    placeholder: "id",
  }),
});

export const appOf = ({ githubApp = null }: Project & { githubApp?: string | null }): string | null =>
  githubApp;
