import { serverBehaviours, serverSuite } from "../sandbox/servers.ts";
import { describeWith } from "../support/components.ts";

describeWith(["docker"], "web servers in container boxes", () => {
  serverBehaviours(serverSuite("container"), ["open", "restricted", "none"]);
});
