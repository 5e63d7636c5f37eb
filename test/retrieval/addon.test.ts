import { expect, test } from "bun:test";
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unpack } from "../../src/retrieval/addon.ts";
import { cacheFolders } from "../../src/retrieval/folders.ts";
import { scratchDir } from "../support/sandbox.ts";

function pack(content) {
  const path = join(scratchDir(), "addon.zst");
  writeFileSync(path, Bun.zstdCompressSync(content));
  return { path, size: content.length, sha256: Bun.SHA256.hash(content, "hex") };
}

test("the addon is unpacked once, for its owner alone", () => {
  const [folder, packed] = [scratchDir(), pack("machine code")];
  const first = statSync(unpack(folder, packed));
  expect(first.mode & 0o777).toBe(0o700);
  expect(statSync(unpack(folder, packed)).ino).toBe(first.ino);
  expect(readdirSync(folder)).toHaveLength(1);
});

test.each(["machine", "MACHINE CODE"])("a copy overwritten with %p is unpacked again", (damage) => {
  const [folder, packed] = [scratchDir(), pack("machine code")];
  writeFileSync(unpack(folder, packed), damage);
  expect(readFileSync(unpack(folder, packed), "utf8")).toBe("machine code");
});

test("an addon with the wrong checksum is never written", () => {
  const folder = scratchDir();
  expect(() => unpack(folder, { ...pack("machine code"), path: pack("altered code").path })).toThrow("damaged");
  expect(readdirSync(folder)).toEqual([]);
});

test("a folder that cannot be made, that others can write to, or that is a link is passed over", () => {
  const [own, open] = [scratchDir(), scratchDir()];
  chmodSync(open, 0o777);
  writeFileSync(join(own, "file"), "");
  symlinkSync(scratchDir(), join(own, "link"));
  const [chosen] = cacheFolders(own);
  expect(chosen).toBe(own);
  for (const unfit of [open, join(own, "file/below"), join(own, "link")]) {
    const [standIn] = cacheFolders(unfit);
    expect(standIn).not.toBe(unfit);
    expect(statSync(standIn).mode & 0o777).toBe(0o700);
  }
});
