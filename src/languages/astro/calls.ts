import { componentDialect } from "../component/calls.ts";
import { readAstro } from "./template.ts";

export const dialect = componentDialect({
  read: readAstro,
  implicit: /^Props(?:::|$)/,
  walk: (_, walkScripts) => void walkScripts(),
});
