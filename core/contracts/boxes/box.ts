import { z } from "zod";
import { networkSchema, servicesSchema } from "./network.ts";

const name = z.string().regex(/^[a-z0-9][a-z0-9_-]{0,99}$/);
const commit = z.string().regex(/^[0-9a-f]{40}$/);

export const boxSpecSchema = z.object({
  /** Unique in the installation. Naming an id again means the same box. */
  id: name,
  project: name,
  /** Boxes with one key share cached commits and prepared bases, and others share nothing. Left out, it is `project`. */
  cacheKey: z
    .string()
    .regex(/^[a-z0-9][a-z0-9_.-]{0,119}$/)
    .optional(),
  /** Null is the default image. */
  image: z.string().nullable(),
  /** A path on `base`. The image is then built from it. */
  dockerfile: z.string().optional(),
  /** The base-branch commit that the prepared base is made from. */
  base: commit,
  /** The name that `base` gets in the workspace, for commands that compare with it. */
  baseBranch: z.string().optional(),
  /** What the workspace holds. */
  commit,
  /** The tags, submodules and Git LFS objects of `commit` and of `base`, if they have any. They come from the `Source`. */
  supplement: commit.optional(),
  baseSupplement: commit.optional(),
  setup: z.array(z.string()),
  /** `setup` makes something of the project's source, so a prepared base from another commit has to be set up again. */
  setupBuildsSource: z.boolean().optional(),
  afterCheckout: z.array(z.string()),
  /** Plain variables for `setup`, `afterCheckout` and every command. A service's and a command's own override them. */
  env: z.record(z.string(), z.string()).optional(),
  /** Run commands although `setup` or `afterCheckout` failed on `commit`: a repair pass has to get in. */
  tolerateSetupFailure: z.boolean(),
  /** Toolbox programs to put on PATH. */
  tools: z.array(z.enum(["claude", "codex", "kimi", "opencode", "rg"])),
  /** Names at the top of the workspace that are taken out of it. That does not count as work. */
  hidden: z.array(z.string().regex(/^\.?\w[\w.-]*$/)).optional(),
  /** Nobody will collect its work, so what it holds at the start need not be noted. */
  disposable: z.boolean().optional(),
  /** Its commands call a model, so it needs a way to the gateway. */
  gateway: z.boolean().optional(),
  /** One of its commands is a web server, so it needs a way in. */
  inbound: z.boolean().optional(),
  /** Boxes that name one place, one after the other, have the same paths. A resumed conversation needs that. */
  place: name.optional(),
  /** The id of the standby that this box may take over. A standby has its own id here. */
  standby: name.optional(),
  /** Open, if it is left out. */
  network: networkSchema.optional(),
  services: servicesSchema.optional(),
  limits: z.object({
    cpus: z.number().positive(),
    memoryMb: z.int().positive(),
    processes: z.int().positive(),
    /** The most that the box, its services and its commands' output may write. Left out, it is a project's default. */
    diskMb: z.int().positive().optional(),
  }),
});
export type BoxSpec = z.infer<typeof boxSpecSchema>;

const setupCredentialsSchema = z.object({
  env: z.record(z.string(), z.string()),
  /** For an agent's box: only the builder of the prepared base gets them. */
  baseOnly: z.boolean(),
});
export type SetupCredentials = z.infer<typeof setupCredentialsSchema>;

/** A box puts the real path of the folder with a command's `files` in place of this, in `argv`, `env` and `stdin`. */
export const filesStandIn = "/files.beeverforge.invalid";

/** Whether a relative path stays in its folder, and git can write a file there. */
export const isPlainPath = (path: string): boolean =>
  path.split("/").every((part) => /^[^\p{Cc}\\"]+$/u.test(part) && !/^(\.\.?|\.git[. ]*|git~1)$/i.test(part));

const boxFileSchema = z.object({
  path: z.string().refine(isPlainPath),
  base64: z.string(),
  executable: z.boolean().optional(),
});
export type BoxFile = z.infer<typeof boxFileSchema>;

export const commandSchema = z.object({
  /** Unique in its box. Starting a key again attaches to the command instead of repeating it. */
  key: name,
  /** Run in the workspace. */
  argv: z.array(z.string()).min(1),
  stdin: z.string(),
  /** May hold secrets: for this command only, and never in an image, a file or an argument list. */
  env: z.record(z.string(), z.string()),
  /** The names in `env` whose values a container box keeps out of the output that it stores. */
  masked: z.array(z.string()).optional(),
  /** Used if the box has to be prepared for this command. They travel here because a spec is stored. */
  setupCredentials: setupCredentialsSchema.optional(),
  /** Files from `packHome`, in base64. They are put into HOME before the launch. */
  home: z.string().optional(),
  /**
   * They go into a folder outside the workspace, in place of all that an earlier command had there. That folder has a
   * subfolder `attachments`, even if no file is in it.
   */
  files: z.array(boxFileSchema).optional(),
  /** Counted from the command's launch, so preparing the box does not use it up. */
  timeoutMs: z.int().positive(),
  silenceMs: z.int().positive().nullable(),
  /**
   * The command is a web server. It gets its port as `PORT`, which is a free one if `port` is null. It is ended if it
   * leaves a request unanswered for `answerMs`, or prints more than `limits.previewOutputBytes`.
   */
  serves: z.object({ port: z.int().min(1).max(65_535).nullable(), answerMs: z.int().positive() }).optional(),
});
export type Command = z.infer<typeof commandSchema>;

export const endingSchema = z.discriminatedUnion("end", [
  /** `outOfMemory`: the box's memory limit killed one of the command's processes. */
  z.object({ end: z.literal("exited"), code: z.int(), outOfMemory: z.literal(true).optional() }),
  /** Ended by the sandbox: past `timeoutMs`, past `silenceMs`, or on request. */
  z.object({ end: z.enum(["timed_out", "silent", "killed"]) }),
  /** A web server that the sandbox has ended: it did not answer in time, or printed too much. */
  z.object({ end: z.literal("server_failed"), message: z.string(), remedy: z.string() }),
  /** Ended by the sandbox, because the box wrote more than `diskMb`. Before the launch, that is `box_failed`. */
  z.object({ end: z.literal("out_of_disk"), message: z.string(), remedy: z.string() }),
  /** `setup` or `afterCheckout` failed, so the command never ran. `on` is `base` if the base alone is at fault. */
  z.object({ end: z.literal("setup_failed"), on: z.enum(["base", "commit"]), command: z.string() }),
  /** No box could be made (no Docker, no such image, no toolbox), so the command never ran. */
  z.object({ end: z.literal("box_failed"), message: z.string(), remedy: z.string() }),
  /** The sandbox restarted before the launch. The command certainly never ran: start it again. */
  z.object({ end: z.literal("not_started") }),
  /** The command may have run, but it is gone without an exit status. */
  z.object({ end: z.literal("lost") }),
]);
export type Ending = z.infer<typeof endingSchema>;

/** `setup` is everything printed while the box was prepared for this command. */
export type OutputStream = "setup" | "stdout" | "stderr";
