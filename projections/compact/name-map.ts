import { NO_REALS, NONE, withRoom } from './columns';
import { Names } from './names';

/** A Map from strings to numbers, for millions of them. */
export class NameMap {
  readonly names = new Names();
  private values = NO_REALS;

  get(name: string): number | undefined {
    const position = this.names.indexOf(name);
    return position === NONE ? undefined : this.values[position];
  }

  set(name: string, value: number): void {
    const position = this.placeOf(name);
    this.values[position] = value;
  }

  /** Returns how many times the name has now been counted. */
  count(name: string): number {
    const position = this.placeOf(name);
    return ++this.values[position]!;
  }

  private placeOf(name: string): number {
    const position = this.names.add(name);
    this.values = withRoom(this.values, position + 1);
    return position;
  }
}
