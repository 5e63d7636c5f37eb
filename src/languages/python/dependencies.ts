/** Tells which modules come from the standard library or from a declared dependency. */

import { isRecord } from "../../support/collections.ts";
import { type FactSource, type Manifest, packageKey } from "../dialect.ts";

const STANDARD_MODULES = new Set(
  `__future__ _thread _typeshed abc annotationlib argparse array ast asyncio atexit base64 bdb binascii bisect builtins bz2
  cProfile calendar cgi cmath cmd code codecs codeop collections colorsys compileall compression concurrent configparser
  contextlib contextvars copy copyreg csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest
  email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc getopt
  getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imp importlib inspect io ipaddress
  itertools json keyword linecache locale logging lzma mailbox marshal math mimetypes mmap modulefinder msvcrt
  multiprocessing netrc ntpath numbers opcode operator optparse os pathlib pdb pickle pickletools pkgutil platform
  plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc queue quopri random re readline
  reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtplib socket
  socketserver sqlite3 ssl stat statistics string stringprep struct subprocess symtable sys sysconfig syslog tarfile
  tempfile termios textwrap threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle
  types typing typing_extensions unicodedata unittest urllib uuid venv warnings wave weakref webbrowser winreg winsound
  wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`.split(/\s+/),
);
const DEPENDENCY_TABLE = /dependenc|requires|packages$/;
const REQUIREMENT = /^\s*([A-Za-z][\w.-]*)\s*(?:$|[[(<>=!~;@#])/;

/** One environment often serves a whole repository, so a dependency that is declared anywhere counts everywhere. */
export function readManifest(text: string, filename: string): Manifest {
  const isToml = filename === "pyproject.toml" || filename === "Pipfile";
  const requirements = isToml ? listRequirements(Bun.TOML.parse(text), false) : text.split("\n");
  return { keys: requirements.flatMap((line) => REQUIREMENT.exec(line)?.[1] ?? []).map(dependencyKey) };
}

function listRequirements(value: unknown, isInTable: boolean): string[] {
  if (Array.isArray(value)) return isInTable ? value.filter((each) => typeof each === "string") : [];
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]) => [
    ...(isInTable && !Array.isArray(inner) ? [key] : []),
    ...listRequirements(inner, isInTable || DEPENDENCY_TABLE.test(key)),
  ]);
}

/** `PyYAML` provides `yaml`, and `python-dotenv` provides `dotenv`. */
function dependencyKey(name: string): string {
  return packageKey("pypi", name.toLowerCase().replace(/^py(?:thon)?|[-_.]/g, ""));
}

export function isProvided(module: string, files: FactSource): boolean {
  return STANDARD_MODULES.has(module) || files.publishers(dependencyKey(module)).length > 0;
}
