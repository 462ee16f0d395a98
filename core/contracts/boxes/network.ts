import { z } from "zod";
import { firewallModes, networkModes } from "./network-modes.ts";

/** Without a port, it stands for 80 and 443. `*.example.com` covers every name under that one. */
export const hostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(260)
  .regex(
    /^((\*\.(?=.+\.))?[a-z0-9_][a-z0-9_.-]*|\[[0-9a-f:.]+\])(:[1-9]\d{0,4})?$/,
    "Give a host, such as packages.example.com, *.example.com or git.example.com:8443",
  );

export const networkSchema = z.object({
  mode: z.enum(networkModes),
  hosts: z.array(hostSchema),
  /** Required, if it is left out. */
  firewall: z.enum(firewallModes).optional(),
  /** In `open` mode: note the hosts that are reached, also by the `setup` of the prepared base. */
  learn: z.boolean().optional(),
});

/** The hosts that a box asked its proxy for. */
export const trafficSchema = z.object({ reached: z.array(z.string()), blocked: z.array(z.string()) });
export type Traffic = z.infer<typeof trafficSchema>;

const variablesSchema = z.record(z.string().regex(/^[A-Za-z_][\w.]*$/), z.string().regex(/^[^\0]*$/));

const serviceSchema = z.strictObject({
  image: z.string("Name its image, such as postgres:18").regex(/^\w[\w.:/@-]*$/, "Give one like postgres:18"),
  port: z.int("Give the port that it listens on").min(1).max(65535),
  /** The service's own variables. */
  env: variablesSchema.optional(),
  /** In place of its image's command. */
  args: z.array(z.string()).optional(),
  /** A shell command in the service's container that has to succeed, once the port is open. */
  ready: z.string().min(1).optional(),
  /** For the box, with `{host}` and `{port}` filled in. */
  variables: variablesSchema.optional(),
});
export type Service = z.infer<typeof serviceSchema>;

export const servicesSchema = z.record(
  z.string().regex(/^[a-z][a-z0-9-]{0,29}$/, "Name a service with lower-case letters, digits and -"),
  serviceSchema,
);
