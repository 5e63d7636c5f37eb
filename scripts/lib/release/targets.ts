import type { Runtime } from "../compile.ts";
import { currentTarget } from "../lancedb.ts";
import { foreignFile, type Platform } from "../packages.ts";

export interface Target extends Platform {
  /** In the name of the archive. */
  readonly name: `${"linux" | "darwin" | "windows"}-${"x64" | "arm64"}`;
  /** The npm package that holds its Bun. */
  readonly runtime: string;
}

export const TARGETS: readonly Target[] = [
  { name: "linux-x64", os: "linux", cpu: "x64", runtime: "@oven/bun-linux-x64" },
  { name: "linux-arm64", os: "linux", cpu: "arm64", runtime: "@oven/bun-linux-aarch64" },
  { name: "darwin-arm64", os: "darwin", cpu: "arm64", runtime: "@oven/bun-darwin-aarch64" },
  { name: "windows-x64", os: "win32", cpu: "x64", runtime: "@oven/bun-windows-x64" },
];

export function executableName(name: string, { os }: Target): string {
  return os === "win32" ? `${name}.exe` : name;
}

/** Undefined for this machine's own target. Another Bun is fetched as any package is, so a mirror or proxy is honoured. */
export async function findForeignRuntime(target: Target): Promise<Runtime | undefined> {
  if (currentTarget() === `${target.os}-${target.cpu}`) return undefined;
  const executablePath = await foreignFile(target.runtime, Bun.version, target, `bin/${executableName("bun", target)}`);
  return { target: `bun-${target.name}`, executablePath };
}
