import { posix } from "node:path";
import { isRecord } from "../support/collections.ts";
import type { Facts } from "../syntax/facts/index.ts";
import * as t from "../syntax/facts/terms.ts";

/** The key under which a package announces its name. */
export function packageKey(registry: "npm" | "python" | "folder" | "go" | "cargo", name: string): string {
  return `${registry} ${name}`;
}

/** The folders that hold a file, the nearest first and "." last. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [folder] : [folder, ...foldersAbove(folder)];
}

/** What a manifest says about where imports lead. Throws if it cannot be read. */
export function manifestFacts(path: string, text: string): Facts {
  const { key, manifest } = read(posix.basename(path), text);
  return { root: t.shape("object"), published: new Map(key ? [[key, t.either()]] : []), sites: [], manifest };
}

function read(name: string, text: string): { key?: string; manifest?: unknown } {
  if (name === "go.mod") return { key: packageKey("go", /^module\s+"?([^\s"]+)/m.exec(text)?.[1] ?? "") };
  if (name === "Cargo.toml") {
    const { package: crate, lib, bin } = Bun.TOML.parse(text) as Record<string, unknown>;
    const crateName = [lib, crate].map((table) => isRecord(table) && table.name).find(Boolean);
    const roots = [lib, bin].flat().flatMap((target) => (isRecord(target) && target.path) || []);
    return { key: packageKey("cargo", String(crateName).replaceAll("-", "_")), manifest: roots };
  }
  const json = Bun.JSONC.parse(text);
  if (!isRecord(json)) return {};
  const pick = (...keys: string[]): object => Object.fromEntries(keys.map((key) => [key, json[key]]));
  if (name !== "package.json") return { manifest: pick("extends", "references", "compilerOptions") };
  const manifest = pick("exports", "imports", "source", "module", "main", "types");
  return typeof json.name === "string" ? { key: packageKey("npm", json.name), manifest } : { manifest };
}
