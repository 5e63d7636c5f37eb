import { componentLanguage } from "../component/index.ts";
import type { Language } from "../language.ts";
import { readAstro } from "./template.ts";

export const astro: Language = componentLanguage("astro", readAstro, () => import("./calls.ts"));
