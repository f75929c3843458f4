import { DefaultDeserializer, DefaultSerializer, deserialize, serialize } from 'node:v8';
import { fromBody, toBodySync } from '../log/body';

const COLUMN_TYPES = [Uint8Array, Uint16Array, Int32Array, Float64Array];
type Column = InstanceType<(typeof COLUMN_TYPES)[number]>;

// Columns are most of a large state. They are compressed from where they lie, so that no second copy of them is made.

class Packer extends DefaultSerializer {
  readonly columns: Column[] = [];

  _writeHostObject(column: Column): void {
    this.writeUint32(COLUMN_TYPES.findIndex((type) => type.name === column.constructor.name));
    this.columns.push(column);
  }
}

class Unpacker extends DefaultDeserializer {
  constructor(
    graph: Buffer,
    private readonly columns: Uint8Array[],
  ) {
    super(graph);
  }

  _readHostObject(): Column {
    // Copied, since a plain body is not aligned for wider elements.
    return new COLUMN_TYPES[this.readUint32()]!(new Uint8Array(fromBody(this.columns.shift()!)).buffer);
  }
}

export function packSnapshot(state: object): Buffer {
  const packer = new Packer();
  packer.writeHeader();
  packer.writeValue(state);
  const columns = packer.columns.map(({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength),
  );
  return serialize([packer.releaseBuffer(), ...columns].map(toBodySync));
}

export function unpackSnapshot(snapshot: Buffer): unknown {
  const [graph, ...columns] = deserialize(snapshot) as Buffer[];
  const unpacker = new Unpacker(fromBody(graph!), columns);
  unpacker.readHeader();
  return unpacker.readValue();
}
