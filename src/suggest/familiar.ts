// The tools that most people use, each with its jobs in everyday words, separated by semicolons. The manual does not
// show that `ls` is more popular than `ptx`, and says that grep "matches patterns" where people say "searches for text".
// A tool matches only if this machine has its page, and its options come from that page.

import { commandName } from "./man/manual.ts";

/** These do many jobs that their pages never mention. */
const GENERAL_PURPOSE = {
  awk: `select, filter, rearrange or add up the columns and fields of each line of text; compute the sum or average of a
    column; print the lines whose field has a given value; reformat a table or CSV file; merge two files by a key`,
  find: `find files by name, extension, size, age or permissions, recursively under a directory, and act on each; list all
    files or directories under a folder; delete old, empty or matching files; count the files in a directory tree; find
    the newest, oldest or largest files; copy, move or change every file of a type`,
  grep: `search for the lines or files that contain a word, string or regular expression; count the lines that match; leave
    out the lines that match; extract the matching part of each line; check whether a file contains some text`,
  sed: `replace, substitute, insert, extract or delete text and lines in a file; print a range of lines by number; remove
    blank lines or trim whitespace; add text at the start or end of each line; edit a file in place`,
};

const EVERYDAY = {
  cat: "show the contents of a file, or combine files into one; read a system or configuration file; number the lines",
  chmod: "change permissions: make files executable, readable or writable; grant or take away access to a file",
  chown: "change the owner or ownership of files; give a directory to a user and group",
  cp: "copy files or directories to another place; make a backup or duplicate of a file",
  curl: "download a web page or file, or send an HTTP request to an API; show the response headers of a URL",
  cut: "extract columns, fields or characters from each line; split a string at a delimiter and keep one part",
  date: "show or format the current date and time, or convert a timestamp; get the date some days ago or ahead",
  df: "show the free and used disk space of mounted file systems; show how full a disk is; show which file system holds a path",
  diff: "show the differences between two files or directories; check whether two files are the same",
  du: "show the size of directories, and what takes up disk space; show the total size of files; list the largest folders",
  echo: "print a string or a variable, or write text to a file; append a line to a file; show the shell, home directory or PATH",
  gzip: "compress or decompress .gz files",
  head: "show the first lines or bytes; drop the last lines",
  kill: "stop a process by its PID, or send it a signal; terminate a background job",
  ln: "create a symbolic link (symlink) or a hard link",
  ls: `list the files in a directory, with their sizes, dates and permissions; list hidden files; list files sorted by time or
    size`,
  mkdir: "create a new directory; create nested directories with their parents",
  mv: "move or rename files or directories",
  ps: "list the running processes, with their PID, CPU and memory use; show the processes of a user; show a process's parent",
  rm: "delete files or directories",
  rsync: `synchronize, mirror or back up directories, locally or to a remote host; copy a directory but exclude some files;
    transfer files with progress, preserving their attributes`,
  sort: "sort lines alphabetically or numerically; sort a file by a column; list the unique lines in order",
  ssh: "connect or log in to a remote server, run a command there, or forward a port; open a tunnel",
  tail: "show the last lines, or follow a log as it grows; skip the first lines or a header",
  tar: "create, list or extract a compressed archive (tarball); pack a directory into one file",
  touch: "create an empty file, or update a file's modification time",
  tr: `replace, squeeze or delete characters, or convert between upper and lower case; turn spaces or commas into newlines;
    strip newlines, digits or whitespace from text`,
  uniq: "remove or count duplicate lines; count how often each line occurs",
  wc: "count lines, words or characters",
  xargs: "run a command for each item of a list; turn lines of input into arguments",
};

const COMMON = {
  apt: "install, upgrade or remove software packages",
  base64: "encode or decode a string in base64",
  basename: "get the file name of a path; strip the extension from a file name",
  bc: "calculate arithmetic and math; convert a number to another base",
  cal: "show a calendar of a month or year",
  chgrp: "change the group of files",
  column: "align text as a table",
  comm: "show the lines that two files have in common, or that only one has",
  crontab: "schedule a recurring job, or list the scheduled ones",
  dd: "write a disk image, or copy raw bytes; create a file of a given size, filled with zeros or random data",
  dig: "look up the DNS records or IP address of a domain; find the name of an IP address",
  dirname: "get the parent directory of a path; get the folder that holds a file or script",
  dmesg: "show the kernel's log and boot messages",
  dpkg: "list the installed packages and their files",
  env: "list environment variables, or set them for a command",
  file: "tell what type or encoding a file has",
  fold: "wrap long lines; split text into pieces of a fixed width",
  free: "show how much memory (RAM) and swap is in use",
  groups: "list the groups that a user belongs to",
  hostname: "show this machine's name or IP address; show its domain name",
  id: "show a user's id and groups",
  ifconfig: "show the network interfaces, with their IP and MAC addresses; bring an interface up or down",
  ip: "show or configure network interfaces, IP addresses and routes; show the routing table or default gateway",
  join: "merge the lines of two files that share a key",
  journalctl: "read the logs of the system or of a service",
  jq: "query, filter or pretty-print JSON",
  less: "page or scroll through a file or long output",
  lsblk: "list the disks and partitions",
  lscpu: "show the processor's model, cores and architecture",
  lsof: "show which process has a file or a port open; list open files",
  md5sum: "compute the hash or checksum of a file",
  mktemp: "create a temporary file or folder",
  mount: "mount a disk, image or network share; list the mounted file systems; remount as read-only or writable",
  nc: "open, listen on or test a TCP or UDP port",
  netstat: "list listening ports and network connections; show network statistics or the routing table",
  nl: "add line numbers",
  nohup: "keep a command running in the background after logging out",
  nproc: "count the CPU cores",
  od: "show the bytes of a binary file in hex or octal",
  paste: "join lines, or put files side by side; turn a list of lines into one comma-separated line",
  pgrep: "find or kill processes by name; get the PID of a running program",
  ping: "check whether a host is reachable; test the network connection and its latency",
  printf: "print formatted text or numbers; pad a number with zeros",
  pstree: "show the tree of processes, with parents and children",
  pwd: "show the path of the current directory",
  readlink: "show where a symlink points, or a file's full absolute path",
  rev: "reverse a string, or the characters of each line",
  scp: "copy, upload or download files to or from a remote server",
  seq: "generate a range of numbers; repeat something a number of times",
  sha256sum: "compute the hash or checksum of a file",
  shuf: "shuffle lines, or pick some at random; generate a random number",
  sleep: "wait or pause for some seconds",
  split: "split a large file into parts, by size or by lines",
  ss: "list open ports and network connections",
  stat: "show a file's metadata: size, owner, permissions and modification time",
  su: "switch to another user, or run a command as that user",
  sudo: "run a command as root",
  systemctl: "start, stop, restart or enable a service; list the services and their status",
  tac: "reverse the order of lines",
  tee: "save output to a file while also showing it",
  top: "monitor which processes use the most CPU and memory",
  uname: "show the kernel version, operating system and architecture",
  uptime: "show the load average and the time since boot",
  w: "show who is logged in and what they are running",
  watch: "repeat a command every few seconds",
  wget: "download a file or a website from a URL",
  which: "show where a program is installed; check whether a command exists",
  who: "list the users who are logged in",
  whoami: "show the current user's name",
  yes: "answer every prompt of a command; print a string again and again",
  "git-add": "stage changes for the next commit",
  "git-blame": "show who last changed each line",
  "git-branch": "list, rename or delete branches; show the current branch",
  "git-clean": "delete untracked files",
  "git-commit": "commit the staged changes; amend the last commit or its message",
  "git-diff": "show the uncommitted or staged changes; compare two branches or commits",
  "git-log": "show the history of commits",
  "git-reset": "undo commits, or unstage changes",
  "git-restore": "discard uncommitted changes to a file",
  "git-stash": "put uncommitted changes aside for later",
  "git-status": "list the modified, staged and untracked files",
};

/** Just as common, but their pages already use everyday words. */
const WITHOUT_JOB = `apt-get at brew bzip2 cargo cmake cmp cpio dnf docker expand expr ffmpeg fmt gcc go gpg host kubectl make
  man nice node npm openssl pacman passwd patch pip printenv python3 realpath rename rmdir screen ssh-keygen time timeout
  tmux tree truncate umount unzip useradd usermod xz zip git-bisect git-checkout git-cherry-pick git-clone git-config
  git-fetch git-init git-merge git-pull git-push git-rebase git-remote git-revert git-rm git-show git-switch git-tag`;

export interface Popularity {
  /** From 0 to 1. */
  readonly weight: number;
  /** The main one first. */
  readonly jobs: readonly string[];
}

function withWeight(weight: number, tools: Readonly<Record<string, string>>): [string, Popularity][] {
  return Object.entries(tools).map(([name, jobs]) => [name, { weight, jobs: jobs.replace(/\s+/g, " ").split("; ") }]);
}

const POPULAR = new Map<string, Popularity>([
  ...WITHOUT_JOB.split(/\s+/).map((name) => [name, { weight: 0.35, jobs: [] }] as const),
  ...withWeight(0.35, COMMON),
  ...withWeight(0.55, EVERYDAY),
  ...withWeight(1, GENERAL_PURPOSE),
]);

/** Changes with the lists above, so that the index follows them. */
export const FAMILIAR_VERSION: number = Bun.hash.crc32(JSON.stringify([...POPULAR]));

/** Uses the first of a page's names that is listed. */
export function findPopularity(names: readonly string[]): Popularity {
  return names.flatMap((name) => POPULAR.get(commandName(name)) ?? [])[0] ?? { weight: 0, jobs: [] };
}
