/** "1 note", "2 notes". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

/** The date of an ISO 8601 time. */
export function dayOf(timestamp: string): string {
  return timestamp.slice(0, 10);
}

/** A tokenizer-free estimate, at about four characters a token. */
export function estimateTokens(text: string): number {
  return Math.ceil(text.length / 4);
}

/** On one line, and cut at a word if it is longer than `length`. */
export function truncate(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= length) return line;
  const start = line.slice(0, length - 1).replace(/ \S{0,30}$/, "");
  return `${start.toWellFormed()}…`;
}

/** Quotes any text as one word for a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
