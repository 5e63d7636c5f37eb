import { componentLanguage } from "../component/index.ts";
import type { Language } from "../language.ts";
import { readSvelte } from "./template.ts";

export const svelte: Language = componentLanguage("svelte", readSvelte, () => import("./calls.ts"));
