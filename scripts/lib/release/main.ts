import { copyFileSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { COMPLETIONS } from "../../../src/cli/completion/script.ts";
import { VERSION } from "../../../src/support/build.ts";
import { compile } from "../compile.ts";
import { ADDON_NOTICES, noticesFor } from "./notices.ts";
import { executableName, findForeignRuntime, TARGETS, type Target } from "./targets.ts";

const root = join(import.meta.dir, "../../..");
const out = join(root, "dist/release");

const LARGEST_ON_LINUX = 250e6;

const wanted = process.argv.slice(2);
const names: string[] = TARGETS.map(({ name }) => name);
const unknown = wanted.find((name) => !names.includes(name));
if (unknown) {
  console.error(`error: ${unknown} is not a target; choose from ${names.join(", ")}`);
  process.exit(2);
}

rmSync(out, { recursive: true, force: true });
let checksums = "";
for (const target of TARGETS.filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  const folder = `ultragit-${VERSION}-${target.name}`;
  const size = await lay(join(out, folder), target);
  const archive = await pack(folder, target);
  const bytes = readFileSync(join(out, archive));
  checksums += `${Bun.SHA256.hash(bytes, "hex")}  ${archive}\n`;
  console.log(`dist/release/${archive}: ${megabytes(bytes.length)}, with an executable of ${megabytes(size)}`);
}
await Bun.write(join(out, "SHA256SUMS"), checksums);

/** Lays the files out as under /usr/local, so that unpacking installs them. Returns the executable's size. */
async function lay(folder: string, target: Target): Promise<number> {
  const executable = join(folder, "bin", executableName("ultragit", target));
  const bundled = await compile(executable, await findForeignRuntime(target));
  const { size } = statSync(executable);
  if (target.os === "linux" && size > LARGEST_ON_LINUX) {
    throw new Error(`the executable for ${target.name} has grown to ${megabytes(size)}`);
  }

  const written = {
    "share/doc/ultragit/THIRD-PARTY-NOTICES.txt": noticesFor(bundled),
    "share/bash-completion/completions/ultragit": COMPLETIONS.bash,
    "share/bash-completion/completions/git-ultragit": COMPLETIONS.bash,
    "share/zsh/site-functions/_ultragit": COMPLETIONS.zsh,
    "share/zsh/site-functions/_git-ultragit": COMPLETIONS.zsh,
    "share/fish/vendor_completions.d/ultragit.fish": COMPLETIONS.fish,
    "share/fish/vendor_completions.d/git-ultragit.fish": COMPLETIONS.fish,
    // `git ultragit --help` opens this one.
    "share/man/man1/git-ultragit.1": ".so man1/ultragit.1\n",
  };
  for (const [path, text] of Object.entries(written)) await Bun.write(join(folder, path), text);
  copyFileSync(join(root, "docs/ultragit.1"), join(folder, "share/man/man1/ultragit.1"));
  copyFileSync(join(root, "LICENSE"), join(folder, "share/doc/ultragit/LICENSE"));
  copyFileSync(ADDON_NOTICES, join(folder, "share/doc/ultragit/LANCEDB-NOTICES.html"));

  const link = join(folder, "bin/git-ultragit");
  // A zip holds no links, and Git for Windows runs shell scripts.
  if (target.os === "win32") await Bun.write(link, '#!/bin/sh\nexec "$(dirname "$0")/ultragit.exe" "$@"\n');
  else symlinkSync("ultragit", link);
  return size;
}

async function pack(folder: string, { os }: Target): Promise<string> {
  const archive = `${folder}.${os === "win32" ? "zip" : "tar.gz"}`;
  if (os === "win32") await Bun.$`zip -qrX ${archive} ${folder}`.cwd(out);
  else await Bun.$`tar --owner=0 --group=0 --numeric-owner -czf ${archive} ${folder}`.cwd(out);
  rmSync(join(out, folder), { recursive: true });
  return archive;
}

function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}
