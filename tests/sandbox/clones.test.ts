import { describeWith } from "../support/components.ts";
import { cloneSuite } from "./clones.ts";

describeWith(["git-lfs"], "a process box is a clone", () => cloneSuite("process"));
describeWith(["git-lfs", "docker"], "a container box is a clone", () => cloneSuite("container"));
