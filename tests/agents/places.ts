import { docker } from "../sandbox/docker.ts";

/** The toolbox finds the pinned CLIs in this folder's node_modules. */
export const toolboxDir = import.meta.dirname;

/** This machine's address as containers see it. */
export const bridgeHost = () =>
  docker("network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Subnet}}").replace(
    /0\/\d+$/,
    "1",
  );
