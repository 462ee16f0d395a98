import type { BoxSpec, Command, Ending, OutputStream } from "../contracts/boxes/box.ts";
import type { Traffic } from "../contracts/boxes/network.ts";
import type { Picture, PictureRequest } from "../contracts/boxes/pictures.ts";
import type { Check } from "../contracts/projects/check.ts";
import type { Grant, Reading } from "../contracts/spending/gateway.ts";
import type { McpGrant } from "../contracts/spending/mcp-grant.ts";

/** A git bundle, whole or as a stream that can be read once. A stream that is cut short throws. */
export type Bundle = Uint8Array | AsyncIterable<Uint8Array>;

export const chunksOf = (bundle: Bundle): Iterable<Uint8Array> | AsyncIterable<Uint8Array> =>
  Symbol.asyncIterator in bundle ? bundle : [bundle];

/** Where a box's code comes from. */
export interface Source {
  /**
   * A git bundle with all of `want` and their history, less what is reachable from `have`. Commits in
   * `have` that the source does not know are ignored. Its ref names mean nothing. Null if nothing is left.
   */
  bundle(want: string[], have: string[]): Promise<AsyncIterable<Uint8Array> | null>;
  /**
   * What a clone has besides the history: tags, submodules and Git LFS objects. Each supplement is a commit that `bundle`
   * can give, laid out as `core/contracts/boxes/supplement.ts` says. It refuses if the base lacks any of them.
   */
  supplements?(box: BoxSpec): Promise<Pick<BoxSpec, "supplement" | "baseSupplement">>;
}

/** `ms` is how long the command ran, if the box knows that. */
export type Output = { stream: OutputStream; data: Uint8Array } | { ending: Ending; ms?: number };

/** The model gateway's side of the commands in boxes that ask for it. Their requests wait for a grant. */
export interface BoxGateway {
  /** Waits up to a second for a reading whose version is not `seen`. Null if there is no such command. */
  read(boxId: string, key: string, seen: string | null, signal?: AbortSignal): Promise<Reading | null>;
  /** Replaces the earlier one. */
  grant(boxId: string, key: string, grant: Grant): Promise<void>;
  /** Replaces the MCP servers that the command may reach. They need no grant for a model. */
  grantMcp?(boxId: string, key: string, servers: McpGrant[], signal?: AbortSignal): Promise<void>;
}

/** Reaches the commands that `serves` marks as web servers. */
export interface BoxServers {
  /** Waits until the server has answered, and gives its port. Null if the command has ended, or is unknown. */
  answering(boxId: string, key: string, signal: AbortSignal): Promise<number | null>;
  /** Where a request with this bearer token upgrades to `tunnelProtocol`. */
  tunnel(boxId: string, key: string): Promise<{ url: string; token: string }>;
  /** Shows one of its pages in a browser that has the box's network. Null if the command has ended, or is unknown. */
  picture?(boxId: string, key: string, request: PictureRequest, signal: AbortSignal): Promise<Picture | null>;
}

/** Runs commands in throwaway workspaces. Every method may be repeated. An outage is `unavailable`. */
export interface Box {
  /** Returns once the command is accepted. The box is made, if need be, and the command run afterwards. */
  start(box: BoxSpec, command: Command, source: Source): Promise<void>;
  /**
   * A hint that a box like `standby` will be started after this one, with the same base and another commit. It may be
   * begun now. The first box that names it as its `standby` takes it over, or else has it removed. Until then it is
   * listed and removed like any box. `setupCredentials` are only their names.
   */
  standBy?(boxId: string, standby: BoxSpec, setupCredentials: string[]): Promise<void>;
  /** A hint that a box like this one is about to be started. Its commits may be sent now, and checked out in its standby. */
  sendAhead?(box: BoxSpec, source: Source): Promise<void>;
  /** Each stream from its first byte, as it is written, and then one ending. An unknown key is `lost`. */
  follow(boxId: string, key: string, signal: AbortSignal): AsyncIterable<Output>;
  /** Ends the command and its children. The workspace stays, so that the work can be collected. */
  kill(boxId: string, key: string): Promise<void>;
  /**
   * What commands changed in the workspace, as a bundle whose only ref is one commit on top of the box's
   * `commit`. Null if they changed nothing. `not_found` if the workspace is gone. The commit's message may name what
   * was left out (`core/formats/work-notes.ts`), and the commit may then be empty. A stream keeps large work out of the
   * worker's memory.
   */
  collect(boxId: string): Promise<Bundle | null>;
  /** The hosts that the box and its base's `setup` asked a proxy for. Empty if it has no proxy, or is gone. */
  traffic?(boxId: string): Promise<Traffic>;
  /** Those of these paths under HOME that exist, for a later command's `home`. `not_found` if the box is gone. */
  packHome?(boxId: string, paths: string[]): Promise<Uint8Array>;
  /** It delivers a command's `files`. Otherwise agents get no attachments, skills or subagents as files. */
  readonly takesFiles?: boolean;
  /** Without one, model keys enter the box and no cap holds in mid-pass. */
  readonly gateway?: BoxGateway;
  /** Without this, a project has no previews. */
  readonly servers?: BoxServers;
  /** Leaves no process, container or folder. */
  remove(boxId: string): Promise<void>;
  /** Removes the code and images that are kept between boxes, except under these cache keys of `BoxSpec`. */
  keepOnly?(cacheKeys: string[]): Promise<void>;
  /** The ids of this kind's boxes. It may leave out those that do not start with `prefix`. */
  list(prefix?: string): Promise<string[]>;
  /** Whether boxes of this kind can be made from the image. It starts nothing. */
  check(image: string | null): Promise<Check[]>;
}
