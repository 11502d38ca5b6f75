export interface LinkSpeed {
  /** Each way. Default: no limit. */
  readonly bitsPerSecond?: number;
  readonly roundTripMs?: number;
}

/** Bytes are passed on in pieces that take about this long, as packets would be. */
const PIECE_MS = 4;

/** One direction of a slow link. What is put in comes out in order, after its time on the wire and the delay. */
export class Throttle {
  speed: LinkSpeed = {};
  readonly #underWay: { readonly at: number; readonly arrive: () => void }[] = [];
  #freeAt = 0;

  /** How long bytes that were put in now would wait for the wire. */
  get backlogMs(): number {
    return Math.max(0, this.#freeAt - performance.now());
  }

  carry(bytes: Buffer, arrive: (piece: Buffer) => void): void {
    const { bitsPerSecond = Number.POSITIVE_INFINITY, roundTripMs = 0 } = this.speed;
    const bytesPerMs = bitsPerSecond / 8000;
    const size = Math.min(bytes.length, Math.ceil(bytesPerMs * PIECE_MS));
    let offset = 0;
    do {
      const piece = bytes.subarray(offset, offset + size);
      this.#freeAt = Math.max(this.#freeAt, performance.now()) + piece.length / bytesPerMs;
      if (this.#underWay.push({ at: this.#freeAt + roundTripMs / 2, arrive: () => arrive(piece) }) === 1)
        this.#release();
      offset += size;
    } while (offset < bytes.length);
  }

  readonly #release = (): void => {
    while (this.#underWay.length > 0 && this.#underWay[0].at <= performance.now()) this.#underWay.shift()?.arrive();
    if (this.#underWay.length > 0) setTimeout(this.#release, this.#underWay[0].at - performance.now()).unref();
  };
}
