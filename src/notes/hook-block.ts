/** The text that goes into hook files. It has no machine-specific path, so it can be committed. */

export const HOOKS = [
  "prepare-commit-msg",
  "post-commit",
  "post-rewrite",
  "post-checkout",
  "post-merge",
  "pre-push",
] as const;

export type HookName = (typeof HOOKS)[number];

/** The script that every hook runs, relative to git's common directory. Without it the hooks do nothing. */
export const SCRIPT = "ultragit-hooks/run";

/** Moved hooks go to a sibling of the hooks folder, so that their names and relative paths still work. */
export const MOVED_SUFFIX = ".before-ultragit";

const OPENING = "# >>> ultragit: `ultragit init --uninstall` removes this block";
const CLOSING = "# <<< ultragit";
const BLOCK = /^# >>> ultragit\b.*\n[\s\S]*?^# <<< ultragit\n/m;

/** Marks a file that we created, so that `--uninstall` can tell it from one that was empty. */
const OWN_FILE = "#!/bin/sh\n# Created by ultragit.\n";

export function blockFor(hook: HookName): string {
  const run = `(set -- ${hook} "$@"; . "$ultragit_script") || :`;
  const withInput = [
    "  # Git gives the input once, so it is handed back for the rest of this hook.",
    "  ultragit_input=$([ -t 0 ] || cat)",
    `  printf '%s\\n' "$ultragit_input" | ${run}`,
    '  [ -z "$ultragit_input" ] || exec <<ULTRAGIT',
    "$ultragit_input",
    "ULTRAGIT",
  ];
  return [
    OPENING,
    `ultragit_script=.git/${SCRIPT}`,
    `[ -f "$ultragit_script" ] || ultragit_script=$(git rev-parse --git-common-dir)/${SCRIPT} || :`,
    'if [ -f "$ultragit_script" ]; then',
    ...(hook === "pre-push" || hook === "post-rewrite" ? withInput : [`  ${run}`]),
    "fi",
    `${CLOSING}\n`,
  ].join("\n");
}

/** The command to add by hand to a hook that we may not edit. */
export function commandFor(hook: HookName): string {
  return `sh "$(git rev-parse --git-common-dir)/${SCRIPT}" ${hook} "$@"`;
}

export function ownFileFor(hook: HookName): string {
  return OWN_FILE + blockFor(hook);
}

/** Runs our block, and then the moved hook. */
export function wrapperFor(hook: HookName): string {
  return ownFileFor(hook) + execMoved(hook);
}

function execMoved(hook: HookName): string {
  return `theirs=$(dirname "$0")${MOVED_SUFFIX}/${hook}\n[ ! -x "$theirs" ] || exec "$theirs" "$@"\n`;
}

/** Whether the file holds only text that we wrote. */
export function isOnlyOurs(text: string, hook: HookName): boolean {
  return [OWN_FILE, OWN_FILE + execMoved(hook)].includes(withoutBlock(text));
}

export function callsUs(text: string): boolean {
  return text.split("\n").some((line) => line.includes(SCRIPT) && !/^\s*#/.test(line));
}

export function hasBlock(text: string): boolean {
  return BLOCK.test(text);
}

/** Git runs a file with no `#!` line through the shell. */
export function isShellScript(text: string): boolean {
  if (text.includes("\0")) return false;
  return !text.startsWith("#!") || /^#!\s*\S*(\/|\/env +(-S +)?)(ba|da|a|k|z)?sh( .*)?\n/.test(text);
}

/** At the top, since a hook often ends in `exit` or `exec`. */
export function withBlock(text: string, hook: HookName): string {
  if (hasBlock(text)) return text.replace(BLOCK, () => blockFor(hook));
  const at = text.startsWith("#!") ? text.indexOf("\n") + 1 : 0;
  return text.slice(0, at) + blockFor(hook) + text.slice(at);
}

export function withoutBlock(text: string): string {
  return text.replace(BLOCK, "");
}

export function isLefthookScript(text: string): boolean {
  return text.includes("call_lefthook");
}
