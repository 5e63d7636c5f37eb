import type { Page } from "../man/page.ts";

/** A flag that both the GNU and the BSD tool have, used in the way that only the other one understands. */
interface ForeignForm {
  readonly tool: string;
  /** Matches the heading of an option in the man page of the version that rejects the form. */
  readonly documents: RegExp;
  /** Matches the arguments, each of which is followed by a newline. */
  readonly form: RegExp;
  readonly warning: string;
}

const FOREIGN_FORMS: readonly ForeignForm[] = [
  {
    tool: "sed",
    documents: /--in-place/,
    form: /^-[nErsz]*i\n(\.\w+)?\n./m,
    warning: "this machine's sed takes the suffix of -i attached, as in -i.bak, or none: a separate one is BSD's form",
  },
  {
    tool: "sed",
    documents: /^-i extension/,
    form: /^-[nEr]*i\n(?!(\.\w+)?\n)/m,
    warning: "this machine's sed needs a suffix after -i, as in -i '': leaving it out is GNU's form",
  },
  {
    tool: "stat",
    documents: /--file-system/,
    form: /^-L?f\n?(?!-).*%/m,
    warning: "this machine's stat takes a format after -c: -f with a format is BSD's form",
  },
  {
    tool: "date",
    documents: /--reference/,
    form: /^-u?r\n?\d+$/m,
    warning: "this machine's date takes seconds as -d @SECONDS: -r with seconds is BSD's form",
  },
  {
    tool: "mktemp",
    documents: /--tmpdir/,
    form: /^-d?t\n(?!-|.*XXX)./m,
    warning: "this machine's mktemp needs XXX in the template: -t with a bare prefix is BSD's form",
  },
  {
    tool: "find",
    documents: /^-perm \/mode/,
    form: /^-perm\n\+\d/m,
    warning: "this machine's find takes -perm /MODE: -perm +MODE is BSD's form",
  },
  {
    tool: "find",
    documents: /^-daystart/,
    form: /^-[acm]time\n[+-]?\d+[smhdw]/m,
    warning: "this machine's find counts whole days, or minutes with -mmin: a unit after the number is BSD's form",
  },
];

export function dialectWarnings(tool: string, args: readonly string[], { passages }: Page): string[] {
  const lines = args.map((arg) => `${arg}\n`).join("");
  return FOREIGN_FORMS.filter(
    (each) => each.tool === tool && each.form.test(lines) && passages.some(({ tag }) => each.documents.test(tag)),
  ).map(({ warning }) => warning);
}
