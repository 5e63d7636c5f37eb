// Text shared by the reference pages and the man page.
import { CONFIG_FILE, SETTINGS, type Setting } from "../../../src/workspace/settings.ts";

export const SETTING_LIST = Object.entries<Setting<unknown>>(SETTINGS);

export const COMMON_FLAGS = [
  ["-C DIR", "Run as if started in DIR, as git does"],
  ["--no-pager", "Print long `pretty` output without git's pager. It may come before or after the command"],
  ["-h, --help", "Show a command's examples and flags"],
  ["-V, --version", "Show the version"],
  ["--", "Treat everything after it as arguments, even if it starts with a dash"],
] as const;

export const FLAG_RULES =
  "A flag's value follows a space or `=`. A switch also takes `=false`. " +
  "If a flag is given twice the last one wins, unless it is repeatable.";

export const TARGETS =
  "A target is `PATH`, `PATH ANCHOR`, `PATH::ANCHOR` or `PATH:LINE`. PATH is looked up in the current directory, " +
  "then in the root of the repository. An anchor names a unit of code, such as `connect`, `Client::connect` or " +
  "`Client.connect`; `@LINE` at its end picks one of several with the same name.";

export const EXIT_STATUSES = [
  ["0", "Success, an empty answer included"],
  ["1", "Something failed, such as git, Ollama or the disk"],
  ["2", "Bad usage or input, an unknown file or anchor included"],
  ["3", "`check --fail-on` found something"],
] as const;

export const PRECEDENCE =
  "A command's flag wins, then the environment, then git config, then " +
  `\`${CONFIG_FILE}\` at the root of the repository, then the default. A bad value is an error that names its source. ` +
  "Anyone can commit that file, so it cannot set a host, a model or anything that runs.";

export const ENVIRONMENT = [
  ["OLLAMA_HOST", "Where Ollama listens (default: 127.0.0.1:11434)"],
  ["MANPATH", "Where `suggest` finds man pages"],
  ["XDG_CACHE_HOME", "Holds, in `ultragit/`, the caches that belong to no repository (default: ~/.cache)"],
  ["ULTRAGIT_HOOKS", "`0` turns off the hooks that `init` installed"],
  ["ULTRAGIT_LOG", "`debug` prints each stage's time, and the stack of an error"],
  ["NO_COLOR", "Any value turns colour off, as does `TERM=dumb`"],
  ["COLUMNS", "The width of `pretty` output that does not go to a terminal (default: 80)"],
  ["GIT_EDITOR", "The editor of `annotate`. It is found as git finds it, so `core.editor`, VISUAL and EDITOR work too"],
  ["BUN_OPTIONS", "Flags for the Bun runtime within the executable. Leave it unset"],
  ["BUN_BE_BUN", "`1` makes the executable act as Bun and not as ultragit. Leave it unset"],
] as const;
