/** Attaches a note with plain git, as another writer would. */
export function addRawNote(repo, commit, note) {
  const stdin = typeof note === "string" || note instanceof Uint8Array ? note : JSON.stringify(note);
  const blob = repo.exec(["git", "hash-object", "-w", "--stdin"], { stdin }).stdout.trim();
  repo.git("notes", "--ref", "ultragit", "add", "-f", "-C", blob, commit);
}

export function foreignNote(regions, fields = {}) {
  return {
    $schema: "ultragit/v1",
    commit: "",
    timestamp: "2024-01-01T00:00:00Z",
    summary: "A note",
    context_level: "enhanced",
    regions,
    provenance: { operation: "initial" },
    ...fields,
  };
}

export function foreignRegion(file, name, fields = {}) {
  return { file, ast_anchor: { type: "function", name }, intent: `About ${name}`, ...fields };
}

export function storedNote(repo, commit) {
  return JSON.parse(repo.git("notes", "--ref", "ultragit", "show", commit));
}

/** A TypeScript function that returns `value`. */
export function fn(name, value: unknown = 1) {
  return `export function ${name}() {\n  return ${value};\n}\n`;
}
