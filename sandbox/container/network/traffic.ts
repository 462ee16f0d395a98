import { join } from "node:path";
import { type Traffic, trafficSchema } from "../../../core/contracts/boxes/network.ts";
import { readRecord, writeRecord } from "../../files.ts";
import type { BoxRecord } from "../../kind.ts";

/** The list is capped, since a box can ask for any number of names. */
const keptHosts = 200;

export const noTraffic = (): Traffic => ({ reached: [], blocked: [] });

/** Returns whether the host was new to the list. */
export function addTraffic(traffic: Traffic, list: keyof Traffic, host: string): boolean {
  if (traffic[list].includes(host) || traffic[list].length >= keptHosts) return false;
  traffic[list].push(host);
  return true;
}

const fileOf = ({ folder }: BoxRecord): string => join(folder, "traffic.json");

export const readTraffic = (box: BoxRecord): Traffic => readRecord(fileOf(box), trafficSchema) ?? noTraffic();

export function noteTraffic(box: BoxRecord, list: keyof Traffic, ...hosts: string[]): void {
  const traffic = readTraffic(box);
  if (hosts.filter((host) => addTraffic(traffic, list, host)).length > 0) writeRecord(fileOf(box), traffic);
}
