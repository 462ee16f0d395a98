import { z } from "zod";
import { refusalCodes } from "../refusal.ts";
import { boxSpecSchema, commandSchema } from "./box.ts";

export const boxKindSchema = z.enum(["container", "process"]);
export type BoxKindName = z.infer<typeof boxKindSchema>;

/** With `ifKnown`, no new box is made. The reply is then `unknown`, and the spec should be sent with its supplements. */
export const startRequestSchema = z.object({
  box: boxSpecSchema,
  command: commandSchema,
  ifKnown: z.boolean().optional(),
});

export const standbyRequestSchema = z.object({ box: boxSpecSchema, setupCredentials: z.array(z.string()) });

/** `needs` is null once the command is accepted. Otherwise, upload those commits and ask again. */
export const startReplySchema = z.object({
  needs: z.object({ want: z.array(z.string()), have: z.array(z.string()) }).nullable(),
  unknown: z.boolean().optional(),
});
export type StartReply = z.infer<typeof startReplySchema>;

/** What a sandbox has to offer a box. `capacity` is null without a limit. */
export const offerSchema = z.object({ capacity: z.int().nullable(), prepared: z.boolean() });
export type Offer = z.infer<typeof offerSchema>;

export const refusalReplySchema = z.object({
  code: z.enum(refusalCodes),
  message: z.string(),
  remedy: z.string(),
});

/**
 * A command's output travels as frames: one byte that indexes this list, the payload's length as a
 * big-endian 32-bit number, and the payload. An ending is JSON, and a heartbeat is empty.
 */
export const frameTypes = ["heartbeat", "setup", "stdout", "stderr", "ending"] as const;
export type FrameType = (typeof frameTypes)[number];
export const frameHeaderBytes = 5;

/** A request that upgrades to this protocol becomes a plain connection to a web server in a box. */
export const tunnelProtocol = "beeverforge-tunnel";
export const tunnelAccepted = `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${tunnelProtocol}\r\n\r\n`;
export const tunnelRefused = "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/** `port` is null until the server has answered. */
export const serverStateSchema = z.object({ port: z.int().nullable(), ended: z.boolean() });
export type ServerState = z.infer<typeof serverStateSchema>;
