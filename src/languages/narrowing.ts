import { type Extraction, operatorOf, type SyntaxNode, type t } from "./dialect.ts";

const BRANCHES = ["if_statement", "elif_clause", "while_statement", "ternary_expression"];
const JUMP = /^(?:return|throw|raise|continue|break)_statement$/;

/** Applies `isinstance` or `instanceof` to the code that runs only after one outcome of it. */
export function narrowByTest(
  file: Extraction,
  test: SyntaxNode,
  subject: SyntaxNode,
  value: t.Term,
  type: t.Term,
): void {
  for (const [from, until] of rangesAfter(test, true)) file.narrow(subject, type, from, until);
  for (const [from, until] of rangesAfter(test, false))
    file.narrow(subject, { op: "except", of: value, type }, from, until);
}

function rangesAfter(test: SyntaxNode, outcome: boolean): [number, number][] {
  const ranges: [number, number][] = [];
  // The truth of `node` from which the outcome follows.
  let holds = outcome;
  let node = test;
  for (let outer = node.parent; outer; node = outer, outer = outer.parent) {
    const operator = operatorOf(outer);
    if (outer.type === "not_operator" || operator === "!") holds = !holds;
    else if ((holds ? ["&&", "and"] : ["||", "or"]).includes(operator)) ranges.push([node.end, outer.end]);
    else if (outer.type !== "parenthesized_expression") return [...ranges, ...branchRanges(outer, node, holds)];
  }
  return ranges;
}

function branchRanges(statement: SyntaxNode, condition: SyntaxNode, holds: boolean): [number, number][] {
  const rest: [number, number] = [statement.end, statement.parent?.end ?? statement.end];
  if (statement.type === "assert_statement") return holds ? [rest] : [];
  if (statement.type === "conditional_expression" && statement.operands[1] === condition) {
    const branch = statement.operands[holds ? 0 : 2];
    return branch ? [[branch.start, branch.end]] : [];
  }
  const consequence = statement.field("consequence") ?? statement.field("body");
  if (!BRANCHES.includes(statement.type) || condition.role !== "condition" || !consequence) return [];
  if (holds) return [[consequence.start, consequence.end]];
  const chain = (statement.type === "elif_clause" && statement.parent) || statement;
  const leaves = [consequence, consequence.operands.at(-1)].some((last) => JUMP.test(last?.type ?? ""));
  return [[consequence.end, leaves && statement.type === "if_statement" ? rest[1] : chain.end]];
}
