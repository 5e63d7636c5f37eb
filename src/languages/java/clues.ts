import { type ClueRules, listWords, wordOfKey } from "../dialect.ts";

/** Kotlin's keywords are here too, since its types share these keys. */
const TYPE_DECLARATION =
  /\b(?:class|interface|enum|record|object|typealias)\b(?=(?:\s|\/\*[\s\S]*?\*\/|\/\/.*\n)*(`[^`\n]*|[^\s<({:=;]+))/g;

export function typeTag(name: string): string {
  return `(declares) ${wordOfKey(name)}`;
}

export const clues = {
  scan: (text) => Array.from(text.matchAll(TYPE_DECLARATION), ([, name = ""]) => typeTag(name)),
  ofPublisher(key) {
    if (!key.startsWith("class ")) return undefined;
    const packageName = key.slice("class ".length, key.lastIndexOf(".") + 1);
    return [typeTag(key), ...listWords(packageName)];
  },
} satisfies ClueRules;
