import wasm from "tree-sitter-bash/tree-sitter-bash.wasm" with { type: "file" };
import { declared, isUpperCase } from "../common.ts";
import type { Canonical, Declared, Enclosing, Language, SyntaxNode } from "../language.ts";

/** A variable at the top of a script that is in capitals or `readonly`. */
function constant(node: SyntaxNode, { local }: Enclosing): Declared | undefined {
  const whole = node.within("declaration_command") ?? node;
  const isConstant = isUpperCase(node.fieldText("name")) || /^(?:readonly|declare -\w*r)/.test(whole.text);
  return !local && isConstant && whole.within("program")
    ? declared(node, "constant", true, { node: whole })
    : undefined;
}

/** Quotes matter only where there is something to expand. */
function quoted({ text }: SyntaxNode): Canonical {
  return /[$`\\]/.test(text) ? text : `"${text.slice(1, -1)}`;
}

/** The commands within a string count as code, and the spaces around them as text. */
function withSpaces({ children, source }: SyntaxNode): Canonical {
  return children.flatMap((child) => {
    const spaces = /^\s*/.exec(source.slice(child.previous?.end ?? child.start, child.end))?.[0];
    return spaces ? [spaces, child] : [child];
  });
}

export const bash: Language = {
  id: "bash",
  wasm,
  extensions: ["sh", "bash", "ksh", "zsh"],
  filenames: [".bashrc", ".bash_profile", ".bash_aliases", ".profile", ".zshrc", "PKGBUILD"],
  interpreters: ["sh", "bash", "dash", "ash", "ksh", "zsh"],
  loadCalls: () => import("./calls.ts"),
  comments: { directive: /^\W*shellcheck / },
  rules: {
    function_definition: (node) => declared(node, "function", !node.name?.text.startsWith("_")),
    variable_assignment: constant,
  },
  functions: ["function_definition"],
  repair: {
    pairs: { "${": "}", "$(": ")", if: "fi", do: "done", case: "esac" },
    opensNothing: ({ text }, startsStatement) => text === "if" && !startsStatement,
    outdented: /^(?:in|elif|then)\b/,
  },
  optionalSemicolons: true,
  canonical: {
    function_definition: (node) => node.operands,
    string: (node) => (node.child("command_substitution") ? withSpaces(node) : quoted(node)),
    expansion: (node) => node.text,
    raw_string: quoted,
    command_substitution: (node) => ["$(", ...node.operands],
    case_item: (node) => node.children.filter((child) => child.type !== ";;" && child.type !== "("),
    heredoc_body: (node) => node.text.replace(/^\t+/gm, ""),
  },
};
