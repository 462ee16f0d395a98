import { refusalReplySchema } from "../../core/contracts/boxes/sandbox-wire.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { SandboxAddress } from "../../core/ports/box-runner.ts";

/** Sends requests to one sandbox. Its refusals are rethrown, and any other failure becomes `unavailable`. */
export class Connection {
  constructor(private readonly address: SandboxAddress) {}

  urlOf(path: string): string {
    return `${this.address.url.replace(/\/+$/, "")}${path}`;
  }

  async open(method: string, path: string, init: RequestInit = {}): Promise<Response> {
    const response = await fetch(this.urlOf(path), {
      ...init,
      method,
      headers: { authorization: `Bearer ${this.address.token}` },
      // To be able to follow a redirect, fetch would keep a copy of the whole upload in memory.
      redirect: "error",
    }).catch((error: unknown) => {
      throw this.outage(error);
    });
    if (response.ok) return response;
    const refusal = refusalReplySchema.safeParse(await response.json().catch(() => null)).data;
    if (!refusal) throw this.outage(`HTTP status ${response.status}`);
    throw new Refusal(refusal.code, refusal.message, refusal.remedy);
  }

  async bytes(method: string, path: string, init?: RequestInit): Promise<Buffer> {
    const response = await this.open(method, path, init);
    try {
      return Buffer.from(await response.arrayBuffer());
    } catch (error) {
      throw this.outage(error);
    }
  }

  async *chunks(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    try {
      for await (const chunk of body) yield chunk;
    } catch (error) {
      throw this.outage(error);
    }
  }

  async json(method: string, path: string, init?: RequestInit): Promise<unknown> {
    return JSON.parse((await this.bytes(method, path, init)).toString());
  }

  outage(error: unknown): Refusal {
    // fetch wraps the reason, which may be a refusal from the source of an upload.
    const cause = error instanceof Error && error.cause ? error.cause : error;
    if (cause instanceof Refusal) return cause;
    return new Refusal(
      "unavailable",
      `The sandbox at ${this.address.url} did not answer: ${cause instanceof Error ? cause.message : cause}.`,
      "Check that the sandbox service is running and can be reached at that address.",
    );
  }
}
