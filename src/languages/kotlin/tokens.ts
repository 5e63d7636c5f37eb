const TOKEN = /\/\/[^\n]*|\/\*.*?\*\/|""".*?"""+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|`[^`\n]+`|[\p{L}\d_]+|\S/gsu;

/** The tokens that a formatter leaves alone. Notes store fingerprints that are made of them, so they must not change. */
export function significantTokens(code: string): string[] {
  const tokens = (code.match(TOKEN) ?? []).filter((token) => token !== ";" && !/^\/[/*]/.test(token));
  return tokens
    .filter((token, index) => token !== "," || !/^[)\]}>]$/.test(tokens[index + 1] ?? ""))
    .map((token) => (token.startsWith('"""') ? token.replace(/^[ \t]+/gm, "") : token));
}
