import { repositoryPlaces } from "../github-style/address.ts";
import { appOf } from "./settings.ts";

export const TOKEN = "GITHUB_TOKEN";
export const APP_KEY = "GITHUB_APP_PRIVATE_KEY";

export const { forgePlace, trackerPlace } = repositoryPlaces({
  kind: "github",
  name: "GitHub",
  usualServer: "https://github.com",
  hostPrefix: /^(?:api|www|ssh)\.(?=github\.com$|.+\.ghe\.com$)/,
  usualCredential: (project) => (appOf(project) ? APP_KEY : TOKEN),
});
