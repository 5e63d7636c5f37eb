import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Runner } from "./scale/runner.ts";

/** The tracked JavaScript, TypeScript and Python files of over 100 lines. */
export function listLongSources(runner: Runner): string[] {
  const files = runner.git("ls-files", "-z", "*.ts", "*.tsx", "*.js", "*.py").split("\0").filter(Boolean);
  return files.filter((file) => readFileSync(join(runner.dir, file), "utf8").split("\n").length > 101);
}

/** Items at even steps, so that every run takes the same. */
export function spread<T>(items: readonly T[], count: number): T[] {
  const step = Math.max(1, Math.floor(items.length / count));
  return items.filter((_, index) => index % step === step >> 1).slice(0, count);
}
