const ENCLOSURES: Readonly<Record<string, string>> = {
  Op: "[]",
  Bq: "[]",
  Brq: "{}",
  Aq: "<>",
  Pq: "()",
  Dq: '""',
  Qq: '""',
  Sq: "''",
  Ql: "''",
};

const WORDS: Readonly<Record<string, string>> = { Oo: "[", Oc: "]", Po: "(", Pc: ")", Ux: "UNIX", Bx: "BSD" };

/** These only choose a font for the words after them. */
const STYLES = "Ad An Ar Cm D1 Dl Dv Em Er Ev Fa Fn Ic Li Lk Ms Mt No Pa Sx Sy Ta Tn Va Xc Xo".split(" ");

export const INLINE_MACROS = new Set([...STYLES, ...Object.keys({ ...ENCLOSURES, ...WORDS }), "Fl", "Nm", "Ns", "Xr"]);

const JOIN = "\0";

/** The text of a line in the BSD macros, where any word may be a macro: `Op Fl f Ar file` is `[-f file]`. */
export function inlineText(words: readonly string[], pageName: string): string {
  const parts: string[] = [];
  const closers: string[] = [];
  let macro = "";
  for (const [index, word] of words.entries()) {
    if (!INLINE_MACROS.has(word)) {
      if (macro === "Xr" && /^\d\w*$/.test(word)) parts.push(`${JOIN}(${word})`);
      else parts.push(macro === "Fl" && !isPunctuation(word) ? `-${word}` : word);
      continue;
    }
    macro = word;
    const next = words[index + 1];
    const bare = next === undefined || INLINE_MACROS.has(next) || isPunctuation(next);
    const [opener, closer] = ENCLOSURES[word] ?? "";
    if (closer) closers.unshift(JOIN + closer);
    if (opener) parts.push(opener + JOIN);
    else if (word === "Ns") parts.push(JOIN);
    else if (word === "Fl" && bare) parts.push(next === "Fl" ? `-${JOIN}` : "-");
    else if (word === "Nm" && bare) parts.push(pageName);
    else if (WORDS[word]) parts.push(WORDS[word]);
  }
  return [...parts, ...closers].join(" ").replace(/ ?\0 ?| (?=[,.;:)\]](?: |$))|(?<=[[(]) /g, "");
}

function isPunctuation(word: string): boolean {
  return /^[,.;:|()[\]]$/.test(word);
}
