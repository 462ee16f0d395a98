import { repositoryPlaces } from "../github-style/address.ts";

export const TOKEN = "GITEA_TOKEN";

export const { forgePlace, trackerPlace } = repositoryPlaces({
  kind: "gitea",
  name: "Gitea",
  usualCredential: () => TOKEN,
});
