import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Sandbox, scratchDir } from "./sandbox.ts";

/** One cache for every sandbox, so that LanceDB's addon is unpacked once. Each manual path has its own index there. */
const cache = scratchDir();

export function sharingAddon(sandbox) {
  sandbox.env.XDG_CACHE_HOME = cache;
  return sandbox;
}

/** Where scripts/install-man-pages puts pages, and then the system's own path. */
const env = { ...process.env, MANPATH: `${join(import.meta.dir, "../../.tools/man/usr/share/man")}:` };

/** The real pages of these tools. */
export function realPages(...tools) {
  const root = scratchDir();
  mkdirSync(join(root, "man1"));
  for (const tool of tools) {
    const path = Bun.spawnSync(["man", "-w", "1", tool], { env }).stdout.toString().trim();
    if (!path) throw new Error(`these tests need the man page of ${tool}; scripts/install-man-pages installs it`);
    symlinkSync(path, join(root, "man1", `${tool}.1${path.endsWith(".gz") ? ".gz" : ""}`));
  }
  return root;
}

/** A sandbox whose manual is the real pages of these tools. */
export function machineWith(...tools) {
  const sandbox = sharingAddon(new Sandbox());
  sandbox.env.MANPATH = realPages(...tools);
  return sandbox;
}

export function pageSource(name, description, options = {}) {
  const items = Object.entries(options).map(([flag, text]) => `.TP\n.B ${flag.replaceAll("-", "\\-")}\n${text}\n`);
  return `.TH ${name} 1\n.SH NAME\n${name} \\- ${description}\n.SH SYNOPSIS\n.B ${name}\n[OPTION]...\n.SH OPTIONS\n${items.join("")}`;
}

/** The JSON result of a run that must succeed, while a server in this process answers it. */
export async function resultOf(sandbox, args, options = {}) {
  const { status, stdout, stderr } = await sandbox.start(args, options).done;
  if (status !== 0 || stderr !== "") throw new Error(`ultragit ${args.join(" ")} exited ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
