// The allow-list behind `safe`. A program that is missing here, or that is given a flag that is missing here, may write.
import { fromSubcommand, type Invocation, SHELLS } from "./wrappers.ts";

/** A way to call a program that only reads. */
interface Usage {
  /** Short flags as for getopt: a colon follows each that takes a value. */
  readonly short?: string;
  /** Long flags in full, since an abbreviation may stand for another. `*` matches the rest of a name. */
  readonly long?: string;
  /** What must also hold of the arguments that are not flags, or of all arguments. */
  readonly when?: (operands: readonly string[], args: readonly string[]) => boolean;
}

/** No flag makes these write a file or run a program. The wrappers among them are rated by what they run. */
const WITH_ANY_FLAG = new Set(
  `: [ [[ apropos arch base32 basename bc builtin cal cat cd cksum cmp column comm command cut df diff dig dirname du
  echo egrep eval exec exit expand expr false fgrep findmnt fmt fold free getent grep groups head hexdump host htop id
  iostat join jq last locate logname ls lsblk lscpu lsmem lsmod lsof lspci lsusb md5sum modinfo more ncal netstat nice nl
  nm nproc nslookup numfmt od paste pgrep pidof ping pr printenv printf ps pstree pwd read readelf readlink realpath rev
  seq sha1sum sha256sum sha512sum sleep stat strings tac tail test timeout top tr traceroute true tty type uname unexpand
  uptime users vmstat w wc whatis whereis which who whoami xargs yes zgrep`.split(/\s+/),
);

const FIND_WORDS = new RegExp(
  `^-(?:${`[HLPEO]\\d? a and o or not true false [amc](?:time|min|newer) newer\\w* used daystart i?(?:l?name|path|regex|wholename)
  regextype x?type fstype size empty perm links inum samefile (?:no)?(?:user|group) [ug]id readable writable executable
  (?:max|min)?depth xdev mount follow prune quit print[0f]? ls (?:exec|ok)(?:dir)? \\d+\\w? [ugoa]*[=+][rwxst]+\\S*`.replace(
    /\s+/g,
    "|",
  )})$`,
);

const SED_ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/(?:[^/\\]|\\.)*/I?)`;
const SED_PART = String.raw`(?:(?!\1)[^\\]|\\.)*\1`;
/** Every command of sed but those that write or run something: w, W, e, and s with the flag w or e. */
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)?[ !]*(?:[sy]([^\\\s])${SED_PART}${SED_PART}[gpiImM\d]*|[pdqQnNPDhHgGxlz={}]\d*|[:btT] ?\w*|[aic].*)[\s;]*`,
  "gy",
);

function sedOnlyPrints([first = ""]: readonly string[], args: readonly string[]): boolean {
  const given = args.flatMap((arg, index) => {
    const attached = /^-[nErszu]*e(.*)/s.exec(arg)?.[1];
    return attached === undefined ? [] : attached || (args[index + 1] ?? "");
  });
  return (given.length > 0 ? given : [first]).every((script) => script.replace(SED_COMMAND, "") === "");
}

/** Without its strings, a program that only prints has no pipe, no redirection after `print`, and no extension. */
function awkOnlyPrints([program = ""]: readonly string[]): boolean {
  const code = program.replace(/"(?:[^"\\]|\\.)*"/g, '""');
  return !/\bsystem\b/.test(program) && !/(?<!\|)\|(?!\|)|\bprintf?\b[^;}]*>|@/.test(code);
}

const atMost =
  (count: number) =>
  (operands: readonly string[]): boolean =>
    operands.length <= count;
const startsWith =
  (words: RegExp) =>
  (operands: readonly string[]): boolean =>
    words.test(operands.join(" "));
const hasFlag =
  (flag: RegExp) =>
  (_: readonly string[], args: readonly string[]): boolean =>
    args.some((arg) => flag.test(arg));

const GIT_LOG: Usage = {
  short: "abcfgimprstuvwzBCEFMPRWn:G:L:S:U:",
  long: `abbrev* after all all-match ancestry-path author* before branches cached check cherry* color* committer count date*
    decorate* diff-filter dirstat email exit-code find-* first-parent follow format full-* graph grep ignore-* invert-grep
    left-right max-* merge* min-* name-* no-* not numbered numstat oneline parents patch patience pickaxe-* pretty quiet
    raw regexp-ignore-case relative* remotes reverse short* show-* since skip source staged stat summary tags topo-order
    unified until word-diff*`,
};
const GIT_LISTING =
  "all color contains format ignore-case list merged no-* points-at remotes show-current sort verbose";
/** With an operand, `git branch` and `git tag` create it, unless one of these makes it a filter. */
const onlyLists = (operands: readonly string[], args: readonly string[]): boolean =>
  operands.length === 0 || args.some((arg) => /^(-l|--(list|(no-)?(contains|merged)|points-at))(=|$)/.test(arg));

/** Keyed by the programs that share a usage. A git subcommand is written as its man page is named. */
const USAGES: Readonly<Record<string, Usage>> = {
  "awk gawk mawk": { short: "F:v:", when: awkOnlyPrints },
  base64: { short: "dDw:", long: "decode wrap" },
  "bzcat xzcat zcat": { short: "fq" },
  crontab: { short: "lu:", when: hasFlag(/^-l$/) },
  curl: {
    short: "46fgiIkLNsSvA:e:H:m:r:u:",
    long: "compressed connect-timeout fail head header include insecure location max-time show-error silent user user-agent verbose",
  },
  date: {
    short: "uRId:r:",
    long: "date= iso-8601 reference= rfc-* universal utc",
    when: (operands) => operands.every((operand) => operand.startsWith("+")),
  },
  dmesg: { short: "HkLrtTuwxf:l:", long: "color ctime decode facility follow human kernel level since until" },
  "docker podman": {
    short: "aflqstn:",
    long: "all filter follow format latest no-* quiet since size tail timestamps",
    when: startsWith(/^(ps|images|logs|inspect)( |$)/),
  },
  dpkg: { short: "lLsS", long: "get-selections list listfiles print-architecture search status", when: hasFlag(/^-/) },
  env: { short: "0iu:", long: "ignore-environment null unset" },
  fd: {
    short: "0aFgHiILlpsuxXd:e:E:S:t:",
    long: "changed-* exclude exec exec-batch extension glob hidden max-depth no-* size type",
  },
  file: { short: "0bhiIkLNrsz", long: "brief dereference extension mime*" },
  history: { when: startsWith(/^\d*$/) },
  hostname: { short: "aAdfiIs", long: "all-* domain fqdn ip-address long short", when: atMost(0) },
  ip: { short: "46cdjos", when: startsWith(/^\w+( (show|list|get)( .*)?)?$/) },
  journalctl: {
    short: "abefklqrxg:n:o:p:S:t:u:U:",
    long: "boot disk-usage dmesg follow grep lines list-boots no-* output priority reverse since unit until user",
  },
  kubectl: {
    short: "Afpwc:l:n:o:",
    long: "all-* container context follow namespace output previous selector show-* since sort-by tail watch",
    when: startsWith(/^(get|describe|logs)( |$)/),
  },
  less: { short: "FiINnRrSX", when: (operands) => operands.every((operand) => !/^\+(?![FG\d]+$)/.test(operand)) },
  man: { short: "afkKw", long: "all apropos path whatis where" },
  mount: { short: "lt:", when: atMost(0) },
  rg: {
    short: "0abcFhHiIlLnNoPqsSuUvwxA:B:C:e:f:g:m:r:t:T:",
    long: `after-context before-context color context count* files* fixed-strings follow glob hidden iglob ignore-case
      invert-match json line-* max-* multiline no-* null only-matching regexp replace smart-case sort stats type* word-regexp`,
  },
  sed: { short: "nErszue:", long: "null-data quiet regexp-extended silent", when: sedOnlyPrints },
  shuf: { short: "erzi:n:", long: "echo head-count input-range repeat zero-terminated" },
  sort: {
    short: "bcCdfghiMmnRrsuVzk:S:t:",
    long: `check dictionary-order field-separator general-numeric-sort human-numeric-sort ignore-* key merge month-sort
      numeric-sort parallel random-sort reverse stable unique version-sort zero-terminated`,
  },
  ss: { short: "46aeHilmnoprstuwx", long: "all listening numeric processes summary tcp udp" },
  systemctl: {
    short: "alqn:p:t:",
    long: "all failed full no-* property quiet state type user",
    when: startsWith(/^($|status|show|cat|list-\S+|is-\S+)( |$)/),
  },
  tar: {
    short: "tvzjJf:",
    long: "bzip2 file gzip list verbose wildcards xz zstd",
    when: hasFlag(/^(-[vzjJ]*t|--list$)/),
  },
  time: { short: "pvf:" },
  tree: { short: "aCdDfFghiJlnprstuvxI:L:P:", long: "dirsfirst du filelimit gitignore noreport prune sort" },
  uniq: { short: "cdDiuzf:s:w:", long: "all-repeated count ignore-case repeated unique", when: atMost(1) },
  unzip: { short: "lpqtv", when: hasFlag(/^-q*[lptv]/) },
  watch: { short: "bcdegtn:", long: "color differences interval no-title" },
  xxd: { short: "abeipuc:g:l:s:", when: atMost(1) },
  "git-diff git-log git-rev-list git-shortlog git-show": GIT_LOG,
  "git-reflog": { ...GIT_LOG, when: startsWith(/^($|show( |$))/) },
  "git-stash": { ...GIT_LOG, when: (_, [action = ""]) => /^(list|show)$/.test(action) },
  "git-blame": { short: "eflnpstwCML:", long: "date line-porcelain porcelain reverse show-* since" },
  "git-branch": { short: "ailrv", long: GIT_LISTING, when: onlyLists },
  "git-cat-file": { short: "epst", long: "batch*" },
  "git-describe": { long: "abbrev all always contains dirty exact-match long match tags" },
  "git-grep": {
    short: "cEFhHiIlLnopPqvwWA:B:C:e:",
    long: "and cached count files-with* heading ignore-case line-number name-only not or untracked word-regexp",
  },
  "git-ls-files git-ls-tree": {
    short: "cdilmorstuz",
    long: "cached deleted exclude-standard full-* ignored long modified name-only others stage unmerged",
  },
  "git-remote": { short: "v", long: "verbose", when: startsWith(/^($|(show|get-url)( |$))/) },
  "git-rev-parse": { short: "q", long: "abbrev-ref git-* is-* quiet short show-* symbolic* verify" },
  "git-status": { short: "bsvzu:", long: "branch ignored long porcelain short show-stash untracked-files verbose" },
  "git-tag": { short: "iln", long: GIT_LISTING, when: onlyLists },
};

const USAGE_BY_PROGRAM = new Map(
  Object.entries(USAGES).flatMap(([names, usage]) => names.split(" ").map((name) => [name, usage] as const)),
);

export function onlyReads(invocation: Invocation): boolean {
  // A program elsewhere, such as ./ls, only shares the name.
  const name = invocation.program.replace(/^(\/usr)?\/s?bin\//, "");
  const { args } = invocation;
  if (WITH_ANY_FLAG.has(name)) return true;
  // The code that follows is rated by itself.
  if (SHELLS.has(name)) return /^(-[a-z]+ )*-[a-z]*c[a-z]*$/.test(args.join(" "));
  if (name === "find") return args.every((arg) => !arg.startsWith("-") || FIND_WORDS.test(arg));
  if (name !== "git") return fits(args, USAGE_BY_PROGRAM.get(name));

  const [subcommand, ...rest] = fromSubcommand(invocation);
  const own = args.slice(0, -rest.length - 1);
  return fits(own, { short: "PC:", long: "no-pager" }) && fits(rest, USAGE_BY_PROGRAM.get(`git-${subcommand}`));
}

function fits(args: readonly string[], usage: Usage | undefined): boolean {
  if (!usage) return false;
  const { short = "", long = "", when } = usage;
  const longFlags = long.split(/\s+/);
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? "";
    if (arg === "--") {
      operands.push(...args.slice(index + 1));
      break;
    }
    if (arg.startsWith("--")) {
      const name = arg.slice(2).replace(/=.*/s, "");
      const listed = longFlags.find((flag) => new Bun.Glob(flag.replace(/=$/, "")).match(name));
      if (listed === undefined) return false;
      if (listed.endsWith("=") && !arg.includes("=")) index++;
    } else if (/^-./.test(arg)) {
      const letters = [...arg.slice(1)];
      const valuedAt = letters.findIndex((letter) => short.includes(`${letter}:`));
      const switches = valuedAt < 0 ? letters : letters.slice(0, valuedAt);
      if (!switches.every((letter) => /\d/.test(letter) || short.includes(letter))) return false;
      if (valuedAt === letters.length - 1) index++;
    } else operands.push(arg);
  }
  return when?.(operands, args) ?? true;
}
