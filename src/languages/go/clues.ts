import { posix } from "node:path";
import { type ClueRules, wordOfKey } from "../dialect.ts";
import { packagePrefix } from "./imports.ts";

/** A package's prefix, and then a name, the key of a type's methods or of the package's name, or nothing. */
const KEY = /^(package .*? )(?:methods |named )?\S*$/s;

export const clues: ClueRules = {
  *scan(text, path) {
    yield packagePrefix(posix.dirname(path));
    if (/\w_test\b/.test(text)) yield packagePrefix(`${posix.dirname(path)}_test`);
  },
  ofPublisher(key) {
    const [, prefix] = KEY.exec(key) ?? [];
    return prefix === undefined ? undefined : [prefix, wordOfKey(key)];
  },
  privateReach: "directory",
};
