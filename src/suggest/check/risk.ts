import { basename } from "node:path";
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

const ALWAYS = /^/;
/** A short flag, alone or among others, or one of the long flags. */
const flag = (letters: string, long: string): RegExp => new RegExp(`(^| )(-[a-zA-Z]*[${letters}]|--(${long}))`);

const DESTRUCTIVE: readonly Rule[] = [
  ["rm unlink shred srm", ALWAYS, "deletes files permanently"],
  ["find", /(^| )-delete( |$)/, "deletes the files that it finds"],
  ["dd", /(^| )of=(?!\/dev\/null( |$))/, "overwrites its output"],
  ["truncate", ALWAYS, "cuts off a file's contents"],
  ["mkfs mke2fs mkswap wipefs blkdiscard newfs lvremove vgremove pvremove", ALWAYS, "erases a disk or volume"],
  ["fdisk sfdisk cfdisk gdisk sgdisk parted", /^(?!(-l|--list)( |$))/, "rewrites a partition table"],
  ["diskutil cryptsetup zfs zpool", /(^| )(erase|destroy|luksFormat|zeroDisk)/, "erases a disk or volume"],
  ["rsync tar", /(^| )--(del|remove-(source-)?files)/, "deletes files"],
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
    "docker podman kubectl helm terraform gcloud aws az",
    /(^| )(rm|rmi|rb|prune|delete(-\S+)?|destroy|uninstall)( |$)/,
    "deletes resources",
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
  [/^reset .*--hard/, "discards uncommitted changes"],
  [/^clean(?!.* (-\w*n|--dry-run))/, "deletes untracked files"],
  [
    /^(checkout|switch|rm)( .*)? (-[a-z]*f|--force|--discard-changes)|^checkout( .*)? (--|\.)( |$)/,
    "discards uncommitted changes",
  ],
  [/^restore(?!.* (--staged|-S)\b)|^restore.* (--worktree|-W)\b/, "discards uncommitted changes"],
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

/** These only read, unless `WRITES_WITH` says otherwise. The wrappers among them are rated by what they run. */
const READERS = new Set(
  `: [ [[ apropos arch awk base32 base64 basename bc builtin bzcat cal cat cd cksum cmp column comm command curl cut date df
  diff dig dirname dmesg du echo egrep env eval exec exit expand export expr false fd fgrep file find findmnt fmt fold free gawk getent
  grep groups head hexdump history host hostname htop id iostat join journalctl jq last ldd less locate logname ls lsblk lscpu
  lsmod lsof lspci lsusb man md5sum more ncal netstat nice nl nm nohup nproc nslookup numfmt od paste pgrep pidof ping pr
  printenv printf ps pstree pwd read readlink realpath rev rg sed seq sha1sum sha256sum sha512sum shuf sleep sort ss stat
  strings tac tail test time timeout top tr traceroute tree true tty type uname unexpand uniq uptime users vmstat w watch wc
  whatis whereis which who whoami xargs xxd xzcat yes zcat zgrep`.split(/\s+/),
);

const WRITES_WITH: Readonly<Record<string, RegExp>> = {
  awk: /system\s*\(|inplace|>>? *"|\| *"/,
  gawk: /system\s*\(|inplace|>>? *"|\| *"/,
  curl: flag("oOTXdF", "output|remote-name|upload-file|request|data|form|json"),
  date: /(^| )(-s|--set)/,
  dmesg: flag("cC", "clear|read-clear"),
  find: /(^| )-f(print|ls)/,
  history: flag("cdw", "clear"),
  hostname: /(^| )[^- ]/,
  journalctl: /--(vacuum|rotate|flush)/,
  sed: /(^| )(-[a-zA-Z]*i|--in-place)|[/;' ]w /,
  shuf: flag("o", "output"),
  sort: flag("o", "output"),
  ss: flag("K", "kill"),
  tree: flag("o", "output"),
  uniq: /(^| )[^-\d ]\S* [^- ]/,
  xxd: flag("r", "revert"),
};

/** These change things, except with such arguments. */
const READS_WITH: Readonly<Record<string, RegExp>> = {
  git: /^(status|log|show|diff|blame|grep|shortlog|describe|ls-\w+|rev-\w+|cat-file|stash (list|show))( |$)|^(branch|tag|remote|reflog)( -[alrv]+| --(list|all|show-current|(no-)?merged))*$/,
  tar: /^-?[a-z]*t[a-z]* |--list/,
  unzip: /^-[lt] /,
  crontab: /^-l$/,
  dpkg: /^(-[lLsS]|--list)( |$)/,
  mount: /^$/,
  ip: /^(-\S+ )*\w+( (show|list|get)( .*)?)?$/,
  systemctl: /^(status|show|cat|list-\S+|is-\S+)( |$)/,
  docker: /^(ps|images|logs|inspect)( |$)/,
  kubectl: /^(get|describe|logs)( |$)/,
};

export function isRiskier(a: RiskLevel, b: RiskLevel): boolean {
  return RISK_LEVELS.indexOf(a) > RISK_LEVELS.indexOf(b);
}

/** The highest risk in a script. Undefined means that it is known only to read. */
export function assessRisk(script: Script): Risk | undefined {
  const risks = [
    ...script.invocations.flatMap((each) => assessInvocation(each) ?? []),
    ...script.writes.map(assessWrite),
  ];
  if (script.functions.get(":")) risks.unshift(destructive("it starts processes endlessly"));
  if (!script.wellFormed) risks.push(moderate("part of it could not be read"));
  return risks.find(({ level }) => level === "destructive") ?? risks[0];
}

function assessInvocation(invocation: Invocation): Risk | undefined {
  if (/^(\$\(|`)\s*(curl|wget)\b/.test(invocation.program)) return destructive("it runs whatever it downloads");
  const name = basename(invocation.program).replace(/^mkfs\..*/, "mkfs");
  const words = name === "git" ? fromSubcommand(invocation) : invocation.args;
  const args = words.join(" ");
  if (/^--(help|version)$/.test(invocation.args.join(" "))) return undefined;

  const effect =
    name === "git"
      ? DESTRUCTIVE_GIT.find(([pattern]) => pattern.test(args))?.[1]
      : DESTRUCTIVE.find(([programs, pattern]) => programs.split(" ").includes(name) && pattern.test(args))?.[2];
  if (effect) return destructive(`${name === "git" ? `git ${words[0]}` : name} ${effect}`);

  if (SHELLS.has(name)) {
    if (/^-[a-z]*c[a-z]*$/.test(words.at(-1) ?? "")) return undefined;
    const fromInput = words.every((word) => /^-|^<\(/.test(word)) || words.includes("-s");
    if (fromInput) return destructive(`${name} runs any code in its input`);
  }
  const reads = READERS.has(name)
    ? !WRITES_WITH[name]?.test(args)
    : Object.hasOwn(READS_WITH, name) && READS_WITH[name]?.test(args);
  return reads ? undefined : moderate(`${name} may change files or the system`);
}

function assessWrite({ path, mode }: Write): Risk {
  if (mode === "empty") return destructive(`it empties ${path}`);
  if (mode === "append" && !path.startsWith("/dev/")) return moderate(`it appends to ${path}`);
  const isSystemFile = /^\/(dev\/(?!shm|tcp|udp)|etc\/|boot\/|usr\/)|^(~|\$HOME)\/\./.test(path);
  return { level: isSystemFile ? "destructive" : "moderate", reason: `it overwrites ${path}` };
}
