import { componentLanguage } from "../component/index.ts";
import type { Language } from "../language.ts";
import { tsx } from "../typescript/index.ts";
import { readVue } from "./template.ts";

export const vue: Language = componentLanguage("vue", readVue, () => import("./calls.ts"));

/** A script may hold JSX unless it is plain TypeScript, where `<T>value` is a cast. */
export const vueWithJsx: Language = {
  ...vue,
  id: "vue-jsx",
  wasm: tsx.wasm,
  extensions: [],
  claims: (extension, text) => extension === "vue" && /<script\b(?![^>]*\blang=["']?ts\b)[^>]*>/.test(text),
};
