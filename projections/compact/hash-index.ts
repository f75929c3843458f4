import { NO_INTEGERS, NONE, withRoom } from './columns';

/** Finds the entries of a list by a 32-bit hash of each. Whoever holds the entries must confirm a hit. */
export class HashIndex {
  size = 0;
  private hashes = NO_INTEGERS;
  /** Positions plus one, placed by linear probing. Most lists are never searched, so it is filled only then. */
  #table = NO_INTEGERS;
  #placed = 0;

  push(hash: number): void {
    this.hashes = withRoom(this.hashes, this.size + 1);
    this.hashes[this.size++] = hash;
  }

  /** The first position with this hash, from `from` on, or NONE. */
  find(hash: number, from = 0): number {
    if (this.size === 0) return NONE;
    if (this.#placed < this.size) this.placeTheRest();
    const [table, mask] = [this.#table, this.#table.length - 1];
    for (let place = hash & mask; table[place] !== 0; place = (place + 1) & mask) {
      const position = table[place]! - 1;
      if (this.hashes[position] === hash && position >= from) return position;
    }
    return NONE;
  }

  private placeTheRest(): void {
    if (4 * this.size > 3 * this.#table.length) {
      // Short tables grow in long strides, as columns do.
      const places = this.size < 1024 ? 8 * this.size : 1.5 * this.size;
      [this.#table, this.#placed] = [new Int32Array(2 ** Math.ceil(Math.log2(places))), 0];
    }
    const [table, mask] = [this.#table, this.#table.length - 1];
    while (this.#placed < this.size) {
      let place = this.hashes[this.#placed]! & mask;
      while (table[place] !== 0) place = (place + 1) & mask;
      table[place] = ++this.#placed;
    }
  }
}
