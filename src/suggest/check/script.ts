import type { Node } from "web-tree-sitter";
import { bash } from "../../languages/bash/index.ts";
import { withTree } from "../../syntax/parser.ts";
import { type Invocation, unwrap } from "./wrappers.ts";

/** What a command line would do, judging by its text. */
export interface Script {
  /** Every program that it runs, also through another such as `sudo`, `xargs` or `sh -c`. */
  readonly invocations: Invocation[];
  readonly writes: Write[];
  /** The functions that it defines, each with whether it calls itself. */
  readonly functions: Map<string, boolean>;
  wellFormed: boolean;
}

export interface Write {
  readonly path: string;
  readonly mode: "append" | "replace" | "empty";
}

const MAX_NESTING = 8;

export async function readScript(command: string): Promise<Script> {
  const script: Script = { invocations: [], writes: [], functions: new Map(), wellFormed: true };
  await readInto(script, command, false, 0);
  return script;
}

async function readInto(script: Script, text: string, remote: boolean, depth: number): Promise<void> {
  if (depth > MAX_NESTING) {
    script.wellFormed = false;
    return;
  }
  const commands = await withTree(bash, text, (root) => {
    if (root.hasError) script.wellFormed = false;
    script.writes.push(...root.descendantsOfType("file_redirect").flatMap(readRedirect));
    for (const definition of root.descendantsOfType("function_definition")) {
      const name = definition.childForFieldName("name")?.text ?? "";
      script.functions.set(
        name,
        definition.descendantsOfType("command_name").some((call) => call.text === name),
      );
    }
    return root.descendantsOfType("command").map(readWords);
  });
  for (const words of commands) {
    for (const step of unwrap(words, remote)) {
      if ("program" in step) script.invocations.push(step);
      else await readInto(script, step.code, step.remote, depth + 1);
    }
  }
}

function readWords(command: Node): string[] {
  // The grammar makes the words after a redirection its children, as in `find . 2>/dev/null -delete`.
  let statement = command;
  while (statement.parent && /^(pipeline|list)$/.test(statement.parent.type) && !statement.nextNamedSibling) {
    statement = statement.parent;
  }
  const redirects =
    statement.parent?.type === "redirected_statement" ? statement.parent.childrenForFieldName("redirect") : [];
  const trailing = redirects.flatMap((redirect) => redirect.childrenForFieldName("destination").slice(1));
  const nodes = [...command.childrenForFieldName("name"), ...command.childrenForFieldName("argument"), ...trailing];
  return nodes.map(({ text }) => unquote(text));
}

function readRedirect(redirect: Node): Write[] {
  const operator = redirect.children.find((child) => !child.isNamed)?.text ?? "";
  const path = unquote(redirect.childForFieldName("destination")?.text ?? "");
  if (!operator.includes(">") || /^(\d*|-|>\(.*|\/dev\/(null|std\w+|tty|fd\/\d+))$/.test(path)) return [];
  if (operator.includes(">>")) return [{ path, mode: "append" }];
  const source = redirect.parent?.childForFieldName("body")?.text ?? "";
  return [{ path, mode: /^(|:|true|echo( -n)?( ""| '')?|cat \/dev\/null)$/.test(source) ? "empty" : "replace" }];
}

/** The word as the program gets it, with expansions left as they are written. */
function unquote(word: string): string {
  return word.replace(
    /\$?'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
  );
}
