import { normalize } from "node:path";
import type { Node } from "web-tree-sitter";
import { bash } from "../../languages/bash/index.ts";
import { withTree } from "../../syntax/parser.ts";
import { type Invocation, unwrap } from "./wrappers.ts";

/** What a command line would do, judging by its text. */
export interface Script {
  /** Every program that it runs, also through another such as `sudo`, `xargs` or `sh -c`. */
  readonly invocations: Invocation[];
  readonly writes: Write[];
  /** The variables that it sets for a program. */
  readonly variables: string[];
  /** The functions that it defines, each with whether it calls itself. */
  readonly functions: Map<string, boolean>;
  wellFormed: boolean;
}

export interface Write {
  readonly path: string;
  /** `input` replaces a file that the same pipeline reads. */
  readonly mode: "append" | "replace" | "empty" | "input";
}

const MAX_NESTING = 8;

export async function readScript(command: string): Promise<Script> {
  const script: Script = { invocations: [], writes: [], variables: [], functions: new Map(), wellFormed: true };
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
    script.writes.push(...root.descendantsOfType("command").flatMap(readTee));
    for (const assignment of root.descendantsOfType("variable_assignment")) {
      const name = assignment.childForFieldName("name")?.text ?? "";
      const isExported = /^(declaration_)?command$/.test(assignment.parent?.type ?? "") || name === "PATH";
      if (isExported) script.variables.push(name);
    }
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
      if ("code" in step) await readInto(script, step.code, step.remote, depth + 1);
      else {
        script.invocations.push(step);
        if (step.program === "env") script.variables.push(...step.args.flatMap((arg) => /^\w+(?==)/.exec(arg) ?? []));
      }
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
  if (isReadInPipeline(path, redirect)) return [{ path, mode: "input" }];
  const source = redirect.parent?.childForFieldName("body")?.text ?? "";
  return [{ path, mode: /^(|:|true|echo( -n)?( ""| '')?|cat \/dev\/null)$/.test(source) ? "empty" : "replace" }];
}

function readTee(command: Node): Write[] {
  const [program, ...args] = readWords(command).filter((word, index) => index > 0 || word !== "sudo");
  if (program !== "tee" || args.some((arg) => /^(-\w*a|--append)/.test(arg))) return [];
  const paths = args.filter((arg) => !arg.startsWith("-") && isReadInPipeline(arg, command));
  return paths.map((path) => ({ path, mode: "input" }));
}

/** All parts of a pipeline start together, so a file that one of them replaces is empty before another has read it. */
function isReadInPipeline(path: string, writer: Node): boolean {
  let pipeline = writer;
  while (pipeline.parent && /^(pipeline|redirected_statement)$/.test(pipeline.parent.type)) pipeline = pipeline.parent;
  // The grammar hangs a redirection on the whole of `a && b`, though it belongs to b.
  const body = pipeline.childForFieldName("body");
  const start = (body?.type === "list" ? body.lastNamedChild : pipeline)?.startIndex ?? 0;
  const inputs = pipeline
    .descendantsOfType(["command", "file_redirect"])
    .filter((node) => node.startIndex >= start && node.id !== writer.id)
    .flatMap((node) => {
      if (node.type === "file_redirect") return /^<[^<&]/.test(node.text) ? unquote(node.text.slice(1).trim()) : [];
      // A substitution has been read by the time the redirection is made.
      const [program = "", ...args] = node.parent?.type === "command_substitution" ? [] : readWords(node);
      return /^(echo|printf)$/.test(program) ? [] : args;
    });
  return inputs.some((input) => normalize(input) === normalize(path));
}

/** The word as the program gets it, with expansions left as they are written. */
function unquote(word: string): string {
  return word.replace(
    /\$?'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\(["\\$`])/g, "$1") ?? "",
  );
}
