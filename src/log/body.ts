import {
  brotliCompressSync,
  brotliDecompressSync,
  type BrotliOptions,
  constants,
  crc32,
  createBrotliCompress,
} from 'node:zlib';

// A body is one byte that names its encoding, the decoded length in four, the encoded bytes, and the CRC-32 of all that.
const PLAIN = 0;
const BROTLI = 1;

/** Below this, setting a compressor up costs more than all the rest of an append, and saves little. */
const PLAIN_BYTES = 2048;

/** Below this, a trip to the thread pool costs more than the compression. */
const INLINE_BYTES = 32 * 1024;

const LARGEST_PART_BYTES = 4 * 1024 * 1024;

// Brotli's quickest setting compresses replies as well as deflate's does, in under half the time.
const optionsFor = ({ length }: Buffer): BrotliOptions => ({
  params: { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 18 },
  chunkSize: Math.min(length >> 1, LARGEST_PART_BYTES),
});

/** In one trip to the thread pool, where `brotliCompress` makes a second to end the stream. */
const compressInPool = (bytes: Buffer): Promise<Buffer> =>
  new Promise((resolve, reject) => {
    const whole = { flush: constants.BROTLI_OPERATION_FINISH, readableHighWaterMark: 2 * bytes.length };
    const compressor = createBrotliCompress({ ...optionsFor(bytes), ...whole }).on('error', reject);
    compressor.write(bytes, (error) => {
      if (!error) resolve(compressor.read(compressor.readableLength));
      compressor.destroy();
    });
  });

export const toBodySync = (bytes: Buffer): Buffer =>
  bytes.length < PLAIN_BYTES
    ? framed(PLAIN, bytes, bytes)
    : framed(BROTLI, bytes, brotliCompressSync(bytes, optionsFor(bytes)));

export const toBody = async (bytes: Buffer): Promise<Buffer> =>
  bytes.length < INLINE_BYTES ? toBodySync(bytes) : framed(BROTLI, bytes, await compressInPool(bytes));

function framed(encoding: number, { length }: Buffer, encoded: Buffer): Buffer {
  const body = Buffer.allocUnsafe(encoded.length + 9);
  body[0] = encoding;
  body.writeUInt32BE(length, 1);
  body.set(encoded, 5);
  body.writeUInt32BE(crc32(body.subarray(0, -4)), body.length - 4);
  return body;
}

/** Throws if the body is damaged. */
export function fromBody(stored: Uint8Array): Buffer {
  const body = Buffer.from(stored.buffer, stored.byteOffset, stored.length);
  if (crc32(body.subarray(0, -4)) !== body.readUInt32BE(body.length - 4)) throw new Error('its checksum is wrong');
  const encoded = body.subarray(5, -4);
  return body[0] === PLAIN ? encoded : brotliDecompressSync(encoded, { chunkSize: body.readUInt32BE(1) + 1 });
}
