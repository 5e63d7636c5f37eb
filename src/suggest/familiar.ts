// The tools that most people use, each with its job in everyday words. The manual does not show that `ls` is more
// popular than `ptx`, and says that grep "matches patterns" where people say "searches for text".
// A tool matches only if this machine has its page, and its options come from that page.

/** These do many jobs that their pages never mention. */
const GENERAL_PURPOSE = {
  awk: "select, filter, rearrange or add up the columns and fields of each line of text",
  find: "find files by name, extension, size, age or permissions, recursively under a directory, and act on each",
  grep: "search for the lines or files that contain a word, string or regular expression",
  sed: "replace, substitute, insert, extract or delete text and lines in a file",
};

const EVERYDAY = {
  cat: "show the contents of a file, or combine files into one",
  chmod: "change permissions: make files executable, readable or writable",
  chown: "change the owner or ownership of files",
  cp: "copy files or directories to another place",
  curl: "download a web page or file, or send an HTTP request to an API",
  cut: "extract columns, fields or characters from each line",
  date: "show or format the current date and time, or convert a timestamp",
  df: "show the free and used disk space of mounted file systems",
  diff: "show the differences between two files or directories",
  du: "show the size of directories, and what takes up disk space",
  echo: "print a string or a variable, or write text to a file",
  gzip: "compress or decompress .gz files",
  head: "show the first lines or bytes",
  kill: "stop a process by its PID, or send it a signal",
  ln: "create a symbolic link (symlink) or a hard link",
  ls: "list the files in a directory, with their sizes, dates and permissions",
  mkdir: "create a new directory",
  mv: "move or rename files or directories",
  ps: "list the running processes, with their PID, CPU and memory use",
  rm: "delete files or directories",
  rsync: "synchronize, mirror or back up directories, locally or to a remote host",
  sort: "sort lines alphabetically or numerically",
  ssh: "connect or log in to a remote server, run a command there, or forward a port",
  tail: "show the last lines, or follow a log as it grows",
  tar: "create, list or extract a compressed archive (tarball)",
  touch: "create an empty file, or update a file's modification time",
  tr: "replace, squeeze or delete characters, or convert between upper and lower case",
  uniq: "remove or count duplicate lines",
  wc: "count lines, words or characters",
  xargs: "run a command for each item of a list",
};

const COMMON = {
  apt: "install, upgrade or remove software packages",
  basename: "get the file name of a path",
  bc: "calculate arithmetic and math",
  cal: "show a calendar of a month or year",
  column: "align text as a table",
  comm: "show the lines that two files have in common, or that only one has",
  crontab: "schedule a recurring job, or list the scheduled ones",
  dd: "write a disk image, or copy raw bytes",
  dig: "look up the DNS records or IP address of a domain",
  dirname: "get the parent directory of a path",
  dpkg: "list the installed packages and their files",
  env: "list environment variables, or set them for a command",
  file: "tell what type or encoding a file has",
  fold: "wrap long lines",
  free: "show how much memory (RAM) and swap is in use",
  hostname: "show this machine's name or IP address",
  id: "show a user's id and groups",
  ip: "show or configure network interfaces, IP addresses and routes",
  journalctl: "read the logs of the system or of a service",
  jq: "query, filter or pretty-print JSON",
  lsof: "show which process has a file or a port open",
  md5sum: "compute the hash or checksum of a file",
  nc: "open, listen on or test a TCP or UDP port",
  nl: "add line numbers",
  nohup: "keep a command running in the background after logging out",
  nproc: "count the CPU cores",
  od: "show the bytes of a binary file in hex or octal",
  paste: "join lines, or put files side by side",
  pgrep: "find or kill processes by name",
  ping: "check whether a host is reachable",
  pwd: "show the path of the current directory",
  readlink: "show where a symlink points, or a file's full absolute path",
  scp: "copy, upload or download files to or from a remote server",
  seq: "generate a range of numbers",
  sha256sum: "compute the hash or checksum of a file",
  shuf: "shuffle lines, or pick some at random",
  sleep: "wait or pause for some seconds",
  ss: "list open ports and network connections",
  stat: "show a file's metadata: size, owner, permissions and modification time",
  sudo: "run a command as root",
  systemctl: "start, stop, restart or enable a service",
  tac: "reverse the order of lines",
  tee: "save output to a file while also showing it",
  top: "monitor which processes use the most CPU and memory",
  uname: "show the kernel version, operating system and architecture",
  uptime: "show the load average and the time since boot",
  watch: "repeat a command every few seconds",
  wget: "download a file or a website from a URL",
  which: "show where a program is installed",
  whoami: "show the current user's name",
  "git-blame": "show who last changed each line",
  "git-clean": "delete untracked files",
  "git-log": "show the history of commits",
  "git-reset": "undo commits, or unstage changes",
  "git-restore": "discard uncommitted changes to a file",
  "git-stash": "put uncommitted changes aside for later",
};

/** Just as common, but their pages already use everyday words. */
const WITHOUT_JOB = `apt-get at base64 brew bzip2 cargo chgrp cmake cmp cpio dmesg dnf docker expand expr ffmpeg fmt
  gcc go gpg groups host ifconfig join kubectl less lsblk lscpu make man mktemp mount netstat nice node npm openssl pacman
  passwd patch pip printenv printf pstree python3 realpath rename rev rmdir screen split ssh-keygen su time timeout tmux
  tree truncate umount unzip useradd usermod w who xz yes zip git-add git-bisect git-branch git-checkout git-cherry-pick
  git-clone git-commit git-config git-diff git-fetch git-init git-merge git-pull git-push git-rebase git-remote
  git-revert git-rm git-show git-status git-switch git-tag`;

export interface Popularity {
  /** From 0 to 1. */
  readonly weight: number;
  readonly job?: string;
}

const POPULAR = new Map<string, Popularity>([
  ...WITHOUT_JOB.split(/\s+/).map((name) => [name, { weight: 0.35 }] as const),
  ...Object.entries(COMMON).map(([name, job]) => [name, { weight: 0.35, job }] as const),
  ...Object.entries(EVERYDAY).map(([name, job]) => [name, { weight: 0.55, job }] as const),
  ...Object.entries(GENERAL_PURPOSE).map(([name, job]) => [name, { weight: 1, job }] as const),
]);

/** Uses the first of a page's names that is listed. */
export function findPopularity(names: readonly string[]): Popularity {
  // The page of awk is named after its implementation.
  return names.flatMap((name) => POPULAR.get(name.replace(/^[gm]awk$/, "awk")) ?? [])[0] ?? { weight: 0 };
}
