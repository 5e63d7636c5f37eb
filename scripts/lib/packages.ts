import { existsSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dir, "../..");

export interface Platform {
  /** As in `process.platform`. */
  readonly os: string;
  readonly cpu: string;
}

/** A file of a package that is made for another platform, and so is installed apart, on first use. */
export async function foreignFile(name: string, version: string, { os, cpu }: Platform, file: string): Promise<string> {
  const folder = join(root, ".tools/foreign", `${name.replace("/", "+")}@${version}`);
  const path = join(folder, "node_modules", name, file);
  if (!existsSync(path)) {
    await Bun.write(join(folder, "package.json"), JSON.stringify({ dependencies: { [name]: version } }));
    await Bun.$`${process.execPath} install --silent --ignore-scripts --os=${os} --cpu=${cpu}`.cwd(folder);
  }
  return path;
}
