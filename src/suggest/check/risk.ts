import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { onlyReads } from "./readers.ts";
import type { Script, Write } from "./script.ts";
import { fromSubcommand, type Invocation, SHELLS } from "./wrappers.ts";

export const RISK_LEVELS = ["safe", "moderate", "destructive"] as const;

export type RiskLevel = (typeof RISK_LEVELS)[number];

export interface Risk {
  readonly level: RiskLevel;
  readonly reason: string;
}

/** The programs' names, what their arguments must match, and what they then do. */
type Rule = readonly [programs: string, args: RegExp, effect: string];

const destructive = (reason: string): Risk => ({ level: "destructive", reason });
const moderate = (reason: string): Risk => ({ level: "moderate", reason });

const DISCARDS_CHANGES = "discards uncommitted changes";
const ALWAYS = /^/;
/** A short flag, alone or among others, or one of the long flags. */
const flag = (letters: string, long: string): RegExp => new RegExp(`(^| )(-[a-zA-Z]*[${letters}]|--(${long}))`);

const DESTRUCTIVE: readonly Rule[] = [
  ["rm unlink shred srm", ALWAYS, "deletes files permanently"],
  ["find", /(^| )-delete( |$)/, "deletes the files that it finds"],
  ["dd", /(^| )of=(?!\/dev\/null( |$))/, "overwrites its output"],
  ["truncate", ALWAYS, "cuts off a file's contents"],
  ["mkfs mke2fs mkswap wipefs blkdiscard newfs lvremove lvreduce vgremove pvremove", ALWAYS, "erases a disk or volume"],
  ["fdisk sfdisk cfdisk gdisk sgdisk parted", /^(?!(-l|--list)( |$))/, "rewrites a partition table"],
  ["diskutil cryptsetup zfs zpool", /(^| )(erase|destroy|luksFormat|zeroDisk)/, "erases a disk or volume"],
  ["rsync tar", /(^| )--(del|remove-(source-)?files)/, "deletes files"],
  ["zip", flag("m", "move"), "deletes the files that it packs"],
  ["sed", /^(?=(.* )?-[a-zA-Z]*n)(?=(.* )?-[a-zA-Z]*i)(?!.*[^a-z][gI]?p\b)/, "empties the file that it edits"],
  ["uniq xxd", /(^| )([^- ]\S*) \2$/, "overwrites its own input"],
  [
    "iconv openssl gpg cc gcc g++ clang",
    /(^| )(-o|-out|--output) (\S+) (.* )?\3( |$)|(^| )(\S+) (.* )?(-o|-out|--output) \7( |$)/,
    "overwrites its own input",
  ],
  ["hg svn jj", /^(revert|restore|abandon|purge)( |$)|^(up|update) (.* )?(-C|--clean)/, DISCARDS_CHANGES],
  ["mv", / \/dev\/null$/, "discards a file"],
  ["cp", /(^| )\/dev\/(null|zero) /, "wipes a file"],
  ["cp tee", /(^| )\/dev\/(sd|hd|vd|xvd|nvme|mmcblk|r?disk)\S*$/, "overwrites a disk"],
  [
    "chmod chown chgrp",
    /^(?=(.* )?(-\w*R|--recursive)).* (\/\*?|~\/?|\/(etc|usr|var|bin|home)\/?)( |$)/,
    "changes a whole system folder",
  ],
  ["crontab", flag("r", "remove"), "deletes every scheduled job"],
  ["userdel deluser groupdel dropdb dropuser", ALWAYS, "deletes an account or a database"],
  ["shutdown reboot halt poweroff", ALWAYS, "stops the machine"],
  ["systemctl", /(^| )(reboot|halt|poweroff)( |$)/, "stops the machine"],
  ["kill", /. -1$/, "ends every process"],
  ["iptables ip6tables nft", /(^| )(-F|--flush|flush)( |$)/, "drops the firewall's rules"],
  [
    "docker docker-compose podman podman-compose kubectl helm minikube kind vagrant terraform gcloud aws az btrfs",
    /(^| )(rm|rmi|rb|remove|reset|prune|delete(-\S+)?|destroy|uninstall)( |$)/,
    "deletes resources",
  ],
  [
    "docker docker-compose podman podman-compose",
    /(^| )down (.* )?(-v|--volumes)|(^| )up (.* )?(-V|--renew-anon-volumes)/,
    "deletes volumes",
  ],
  ["psql mysql sqlite3 redis-cli", /\b(drop|truncate|delete from|flushall|flushdb)\b/i, "deletes data"],
  [
    "python python3 perl ruby node",
    /\b(rmtree|unlink|unlinkSync|os\.remove|rm_rf|rmSync)\b/,
    "deletes files permanently",
  ],
  ["awk gawk perl python python3", /system\s*\(\s*["']rm /, "deletes files permanently"],
];

/** Matched from the subcommand on. */
const DESTRUCTIVE_GIT: readonly (readonly [RegExp, string])[] = [
  [/^reset .*--(hard|merge)|^read-tree(?=.* --reset)(?=.* -u)/, DISCARDS_CHANGES],
  [/^(merge|rebase|cherry-pick|revert|am) .*--(abort|skip)/, "discards the conflicts that were resolved"],
  [/^(worktree remove|submodule (deinit|update)|checkout-index)( .*)? (-[a-z]*f|--force)/, DISCARDS_CHANGES],
  [/^apply(?!.* --(check|stat|cached))( .*)? (-R|--reverse)/, DISCARDS_CHANGES],
  [/^clean(?!.* (-\w*n|--dry-run))/, "deletes untracked files"],
  [
    /^(checkout|switch|rm)( .*)? (-[a-z]*f|--force|--discard-changes)|^checkout( .*)? (--|\.|-p|--patch|--ours|--theirs)( |$)/,
    DISCARDS_CHANGES,
  ],
  [/^restore(?!.* (--staged|-S)\b)|^restore.* (--worktree|-S?W)/, DISCARDS_CHANGES],
  [/^push( .*)? (-[a-z]*[fd]|--force|--delete|--mirror|--prune|[+:])/, "overwrites or deletes history on the remote"],
  [
    /^branch( .*)? -\w*D|^branch(?=.* (-\w*d|--delete))(?=.* (-\w*f|--force))/,
    "deletes a branch that may not be merged",
  ],
  [/^stash (drop|clear)/, "deletes stashed changes"],
  [
    /^(filter-branch|filter-repo|prune|reflog (expire|delete)|gc .*--prune|update-ref -d)( |=|$)/,
    "rewrites or prunes history",
  ],
];

/** Other variables, such as PAGER and LD_PRELOAD, can make a program run another. Lower-case ones are the shell's own. */
const HARMLESS_VARIABLE = /^(LC_\w+|LANG|TZ|IFS|COLUMNS|[a-z_\d]+)$/;

/** The highest risk in a script that would run in `cwd`. Undefined means that it is known only to read. */
export function assessRisk(script: Script, cwd: string): Risk | undefined {
  const risks = [
    ...script.invocations.flatMap((each) => assessInvocation(each, cwd) ?? []),
    ...script.writes.map((write) => assessWrite(write, cwd)),
    ...script.variables
      .filter((name) => !HARMLESS_VARIABLE.test(name))
      .map((name) => moderate(`it sets ${name}, which may change what a program does`)),
  ];
  if (script.functions.get(":")) risks.unshift(destructive("it starts processes endlessly"));
  if (!script.wellFormed) risks.push(moderate("part of it could not be read"));
  return risks.find(({ level }) => level === "destructive") ?? risks[0];
}

function assessInvocation(invocation: Invocation, cwd: string): Risk | undefined {
  if (/^(\$\(|`)\s*(curl|wget)\b/.test(invocation.program)) return destructive("it runs whatever it downloads");
  const name = basename(invocation.program).replace(/^mkfs\..*/, "mkfs");
  const words = name === "git" ? fromSubcommand(invocation) : invocation.args;
  const args = words.join(" ");
  if (/^--(help|version)$/.test(invocation.args.join(" ")) && !invocation.program.includes("/")) return undefined;

  const effect =
    name === "git"
      ? (DESTRUCTIVE_GIT.find(([pattern]) => pattern.test(args))?.[1] ??
        (checksOutFiles(words, cwd) && DISCARDS_CHANGES))
      : DESTRUCTIVE.find(([programs, pattern]) => programs.split(" ").includes(name) && pattern.test(args))?.[2];
  if (effect) return destructive(`${name === "git" ? `git ${words[0]}` : name} ${effect}`);
  if (onlyReads(invocation)) return undefined;

  const fromInput = words.every((word) => /^-|^<\(/.test(word)) || words.includes("-s");
  if (SHELLS.has(name) && fromInput) return destructive(`${name} runs any code in its input`);
  return moderate(`${name} may change files or the system`);
}

/** `git checkout` takes a branch or paths. A second operand is a path, and so is one that exists or looks like one. */
function checksOutFiles([subcommand, ...args]: readonly string[], cwd: string): boolean {
  if (subcommand !== "checkout" || args.some((arg) => /^(-[bBt]|--(orphan|track|detach))/.test(arg))) return false;
  const operands = args.filter((arg) => !arg.startsWith("-"));
  return (
    operands.length > 1 || operands.some((each) => /\*|\/$|\D\.[a-z]+$/i.test(each) || existsSync(resolve(cwd, each)))
  );
}

function assessWrite({ path, mode }: Write, cwd: string): Risk {
  if (mode === "empty") return destructive(`it empties ${path}`);
  if (mode === "input") return destructive(`it empties ${path} before reading it`);
  if (mode === "append" && !path.startsWith("/dev/")) return moderate(`it appends to ${path}`);
  const isSystemFile = /^\/(dev\/(?!shm|tcp|udp)|etc\/|boot\/|usr\/)|^(~|\$HOME)\/\./.test(path);
  const losesData = isSystemFile || existsSync(resolve(cwd, path));
  return losesData ? destructive(`it overwrites ${path}`) : moderate(`it writes ${path}`);
}
