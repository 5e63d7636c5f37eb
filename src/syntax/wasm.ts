/** Compiles the parser and its grammars. Threads share the modules, so that the engine optimizes each only once. */

import runtimePath from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };

export type CompiledModule = readonly [path: string, module: WebAssembly.Module];

export const RUNTIME_PATH: string = runtimePath;

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function compileModule(path: string): Promise<WebAssembly.Module> {
  return modules.getOrInsertComputed(path, async () => {
    const bytes = await Bun.file(path).bytes();
    // The build compresses the large grammars.
    return WebAssembly.compile(path.endsWith(".zst") ? Bun.zstdDecompressSync(bytes) : bytes);
  });
}

/** Takes the modules that another thread compiled. */
export function adoptModules(compiled: readonly CompiledModule[]): void {
  for (const [path, module] of compiled) modules.getOrInsert(path, Promise.resolve(module));
}
