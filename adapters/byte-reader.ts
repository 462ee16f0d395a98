/** Takes pieces of a known length, or up to a separator, from a stream. It holds only the piece that is asked for. */
export class ByteReader {
  #rest: Buffer = Buffer.alloc(0);

  constructor(private readonly chunks: AsyncIterator<Uint8Array>) {}

  /** Null if the stream ends first. */
  async take(length: number): Promise<Buffer | null> {
    const piece = Buffer.allocUnsafe(length);
    for (let filled = 0; filled < length; ) {
      if (!(await this.#fill())) return null;
      const copied = this.#rest.copy(piece, filled);
      this.#rest = this.#rest.subarray(copied);
      filled += copied;
    }
    return piece;
  }

  /** The text before the next separator. Null if the stream ends first, or there is none within `most` bytes. */
  async record(most: number, separator = "\0"): Promise<string | null> {
    const parts: Buffer[] = [];
    for (let length = 0; length <= most && (await this.#fill()); ) {
      const end = this.#rest.indexOf(separator);
      const part = end < 0 ? this.#rest : this.#rest.subarray(0, end);
      this.#rest = this.#rest.subarray(part.length + 1);
      parts.push(part);
      length += part.length;
      if (end >= 0) return Buffer.concat(parts).toString();
    }
    return null;
  }

  async #fill(): Promise<boolean> {
    while (this.#rest.length === 0) {
      const { done, value } = await this.chunks.next();
      if (done) return false;
      this.#rest = Buffer.from(value.buffer, value.byteOffset, value.length);
    }
    return true;
  }
}
