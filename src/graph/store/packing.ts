import { deserialize, serialize } from "bun:jsc";
import { DamagedGraph } from "./database.ts";

const CHECKSUM_BYTES = 4;

/** Terms share parts and form cycles, which the engine's own format keeps and JSON would not. */
export function pack(value: object): Uint8Array {
  const body = Bun.zstdCompressSync(serialize(value, { binaryType: "nodebuffer" }), { level: 1 });
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(Bun.hash.xxHash32(body));
  return Buffer.concat([checksum, body]);
}

export function unpack<T>(packed: Uint8Array): T {
  const body = packed.subarray(CHECKSUM_BYTES);
  const isWhole =
    body.length > 0 && Buffer.from(packed.subarray(0, CHECKSUM_BYTES)).readUInt32LE() === Bun.hash.xxHash32(body);
  if (!isWhole) throw new DamagedGraph("a file's facts do not match their checksum");
  return deserialize(Bun.zstdDecompressSync(body));
}
