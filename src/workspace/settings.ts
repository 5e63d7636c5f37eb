import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { GitConfig } from "../git/config.ts";
import { didYouMean } from "../support/closest.ts";
import { isRecord } from "../support/collections.ts";
import { decodeText } from "../support/decode.ts";
import type { Environment } from "../support/environment.ts";
import { inputError, messageOf, systemCodeOf } from "../support/errors.ts";
import type { Reporter } from "../support/reporter.ts";
import { parseToml } from "../support/toml.ts";
import { COUNT, GLOBS, SWITCH, TEXT, type ValueKind } from "../support/values.ts";

export const CONFIG_FILE = ".ultragit-config.toml";

export interface Setting<T> {
  readonly help: string;
  readonly kind: ValueKind<T>;
  readonly fallback: T;
  readonly env: string;
  /** Its key in the committed file. Hosts, models and commands must have none, since a clone is untrusted. */
  readonly toml?: string;
}

/** Each is `ultragit.NAME` in git config. */
export const SETTINGS = {
  exclude: {
    help: "Globs for generated or vendored code, as in `.gitignore`. Outside the committed file, spaces separate them",
    kind: GLOBS,
    fallback: [],
    env: "ULTRAGIT_EXCLUDE",
    toml: "ultragit.exclude",
  },
  depsScanLimit: {
    help: "Annotated commits that a linear `deps` scan reads",
    kind: COUNT,
    fallback: 500,
    env: "ULTRAGIT_DEPS_SCAN_LIMIT",
    toml: "ultragit.queries.deps_scan_limit",
  },
  depsUseReverseIndex: {
    help: "Whether `deps` uses the reverse index",
    kind: SWITCH,
    fallback: true,
    env: "ULTRAGIT_DEPS_USE_REVERSE_INDEX",
    toml: "ultragit.queries.deps_use_reverse_index",
  },
  historyDefaultLimit: {
    help: "Entries that `history` keeps",
    kind: COUNT,
    fallback: 10,
    env: "ULTRAGIT_HISTORY_DEFAULT_LIMIT",
    toml: "ultragit.queries.history_default_limit",
  },
  model: {
    help: "The Ollama model that writes commands for `suggest`",
    kind: TEXT,
    fallback: "qwen2.5-coder:1.5b",
    env: "ULTRAGIT_MODEL",
  },
  embedModel: {
    help: "The Ollama model that embeds text for `suggest` and `search`",
    kind: TEXT,
    fallback: "nomic-embed-text",
    env: "ULTRAGIT_EMBED_MODEL",
  },
  ollamaTimeout: {
    help: "Seconds that Ollama may be silent; 0 means no limit",
    kind: COUNT,
    fallback: 30,
    env: "ULTRAGIT_OLLAMA_TIMEOUT",
  },
  syncTimeout: {
    help: "Seconds to wait for a remote when there is no terminal",
    kind: COUNT,
    fallback: 120,
    env: "ULTRAGIT_SYNC_TIMEOUT",
  },
  hookWait: {
    help: "Milliseconds that a push or pull waits for the notes, before they continue in the background",
    kind: COUNT,
    fallback: 2000,
    env: "ULTRAGIT_HOOK_WAIT",
  },
  agentTimeout: {
    help: "Milliseconds after which a coding agent's hook gives up",
    kind: COUNT,
    fallback: 2000,
    env: "ULTRAGIT_AGENT_TIMEOUT",
  },
} satisfies Record<string, Setting<unknown>>;

type SettingName = keyof typeof SETTINGS;

export type Settings = {
  readonly [Name in SettingName]: (typeof SETTINGS)[Name]["kind"] extends ValueKind<infer T> ? T : never;
};

interface SettingSources {
  readonly env: Environment;
  readonly config: GitConfig;
  readonly root: string | undefined;
}

/** The environment wins, then git config, then the committed file. A command's flag overrides them all. */
export function loadSettings({ env, config, root }: SettingSources, report: Reporter): Settings {
  const committed = root === undefined ? new Map<string, unknown>() : readCommittedFile(root, report);
  const resolve = (name: string, setting: Setting<unknown>): unknown => {
    const sources: [string, unknown][] = [
      [`the environment variable ${setting.env}`, env[setting.env] || undefined],
      [`git config ultragit.${name}`, config.get(`ultragit.${name.toLowerCase()}`)],
      [`${setting.toml} in ${CONFIG_FILE}`, committed.get(setting.toml ?? "")],
    ];
    const [source, raw] = sources.find(([, value]) => value !== undefined) ?? [];
    if (raw === undefined) return setting.fallback;
    const { parse, parseList } = setting.kind;
    const value = Array.isArray(raw) ? parseList?.(raw) : parse(typeof raw === "string" ? raw : JSON.stringify(raw));
    if (value !== undefined) return value;
    throw inputError("bad_setting", `${source} is ${JSON.stringify(raw)}`, `Set it to ${setting.kind.expects}.`);
  };
  return Object.fromEntries(Object.entries(SETTINGS).map(([name, each]) => [name, resolve(name, each)])) as Settings;
}

function readCommittedFile(root: string, report: Reporter): Map<string, unknown> {
  let table: object;
  try {
    table = parseToml(decodeText(readFileSync(join(root, CONFIG_FILE))));
  } catch (error) {
    if (systemCodeOf(error) === "ENOENT") return new Map();
    throw inputError("bad_setting", `cannot read ${CONFIG_FILE}: ${messageOf(error)}`, "Fix or remove the file.");
  }
  const values = new Map(flatten(table, ""));
  const known = Object.values<Setting<unknown>>(SETTINGS).flatMap(({ toml }) => toml ?? []);
  for (const key of values.keys()) {
    if (known.includes(key)) continue;
    const meant = didYouMean(key, known) ?? known.find((name) => name.endsWith(`.${key.split(".").at(-1)}`));
    report.advise(`${CONFIG_FILE} cannot set ${key}, so it is ignored${meant ? `; did you mean ${meant}?` : ""}`);
  }
  return values;
}

function flatten(table: object, prefix: string): [string, unknown][] {
  return Object.entries(table).flatMap(([key, value]): [string, unknown][] =>
    isRecord(value) ? flatten(value, `${prefix}${key}.`) : [[prefix + key, value]],
  );
}
