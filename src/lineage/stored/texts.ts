import { countGarbage } from "../../support/garbage.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { applyDelta, type Delta } from "./delta.ts";
import { type Deltas, openStore } from "./store.ts";

const MAX_HELD_CHARACTERS = 4 * 1024 * 1024;
/** Git reads a version sooner than this many deltas are applied. */
const MAX_DELTAS = 6;

/** Makes older versions of the files that are being walked from newer ones that were just read. */
export class StoredTexts {
  readonly #deltas = new Map<string, Deltas | undefined>();
  readonly #held = new Map<string, string>();
  #heldCharacters = 0;

  constructor(private readonly workspace: Workspace) {}

  /** Loads a file's deltas, and tells whether there are any. */
  open(file: string): boolean {
    return this.#deltas.getOrInsertComputed(file, () => openStore(this.workspace)?.readDeltas(file)) !== undefined;
  }

  /** Undefined unless the file is open, and the index makes the one version from the other. */
  findDelta(file: string, base: string, blob: string): Delta | undefined {
    const stored = this.#deltas.get(file)?.[blob];
    return stored?.[0] === base ? stored[1] : undefined;
  }

  read(file: string, blob: string): string | undefined {
    const deltas = this.#deltas.get(file);
    if (!deltas) return undefined;
    const steps: [blob: string, delta: Delta][] = [];
    let text = this.#held.get(blob);
    for (let at = blob; text === undefined; text = this.#held.get(at)) {
      const [base, delta] = deltas[at] ?? [];
      if (!base || !delta || steps.unshift([at, delta]) > MAX_DELTAS) return undefined;
      at = base;
    }
    for (const [older, delta] of steps) {
      text = applyDelta(text, delta);
      countGarbage(text.length);
      this.hold(file, older, text);
    }
    return text;
  }

  hold(file: string, blob: string, text: string): void {
    if (!this.#deltas.get(file) || this.#held.has(blob)) return;
    for (const [oldest, { length }] of this.#held) {
      if (this.#heldCharacters <= MAX_HELD_CHARACTERS) break;
      this.#held.delete(oldest);
      this.#heldCharacters -= length;
    }
    this.#held.set(blob, text);
    this.#heldCharacters += text.length;
  }
}
