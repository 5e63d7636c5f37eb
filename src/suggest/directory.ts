import * as v from "valibot";
import { listDirectory } from "./man/manual.ts";

/** The first match wins, so languages come before CMake and git. */
const PROJECTS = [
  { type: "rust", label: "Rust", markers: ["Cargo.toml"], tools: ["cargo"] },
  { type: "node", label: "Node.js", markers: ["package.json"], tools: ["npm"] },
  {
    type: "python",
    label: "Python",
    markers: ["pyproject.toml", "requirements.txt", "setup.py"],
    tools: ["pip", "pytest"],
  },
  { type: "go", label: "Go", markers: ["go.mod"], tools: ["go"] },
  { type: "cmake", label: "CMake", markers: ["CMakeLists.txt"], tools: ["cmake", "ctest"] },
  { type: "git", label: "git", markers: [".git"], tools: [] },
] as const;

/** These identify no project type, but tell the model which tools are used. */
const OTHER_MARKERS =
  `Makefile justfile meson.build configure Dockerfile compose.yaml docker-compose.yml pom.xml build.gradle
  build.gradle.kts Gemfile composer.json flake.nix deno.json tsconfig.json package-lock.json yarn.lock pnpm-lock.yaml
  bun.lock uv.lock poetry.lock Pipfile tox.ini`.split(/\s+/);

const MAX_MARKERS = 20;

export const DirectorySchema = v.object({
  project_type: v.nullable(v.picklist(PROJECTS.map(({ type }) => type))),
  marker_files: v.array(v.string()),
  cwd: v.string(),
});

export type Directory = v.InferOutput<typeof DirectorySchema>;

/** Reads only the names of the top-level entries. */
export function scanDirectory(cwd: string): Directory {
  const names = new Set(listDirectory(cwd));
  const known = [...PROJECTS.flatMap(({ markers }) => markers), ...OTHER_MARKERS];
  return {
    project_type: PROJECTS.find(({ markers }) => markers.some((marker) => names.has(marker)))?.type ?? null,
    marker_files: known.filter((marker) => names.has(marker)).slice(0, MAX_MARKERS),
    cwd,
  };
}

export function projectTools({ project_type }: Directory): readonly string[] {
  return PROJECTS.find(({ type }) => type === project_type)?.tools ?? [];
}

export function describeDirectory({ project_type, marker_files, cwd }: Directory): string {
  const label = PROJECTS.find(({ type }) => type === project_type)?.label;
  const markers = marker_files.length > 0 ? `, with ${marker_files.join(", ")}` : "";
  return `${cwd} (${label ? `a ${label} project` : "no known type of project"}${markers})`;
}
