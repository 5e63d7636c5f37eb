import { type Scope, type Shape, type SyntaxNode, type Term, t, Walker } from "../../dialect.ts";

/** What `this` and `return` mean in the code being walked. */
interface Body {
  readonly self: Term;
  readonly owner: Shape | undefined;
  readonly returned: Term[];
  readonly returnType: Term | undefined;
  /** Assignments to `this.x`, which become members of the class. */
  readonly assigned: [string, Term][] | undefined;
}

export type Receiver = Pick<Body, "self" | "owner" | "assigned">;

export const NO_RECEIVER: Receiver = { self: t.UNKNOWN, owner: undefined, assigned: undefined };

export class ScriptWalker extends Walker {
  body: Body = { ...NO_RECEIVER, returned: [], returnType: undefined };
  /** The module or namespace whose statements are being walked. */
  module = this.file.root;
  /** The scope whose new names are being exported. */
  exporting: Scope | undefined;
  /** What `this` is in a function that is yet to be walked. */
  readonly receivers = new Map<SyntaxNode, Receiver>();
  /** The members that assignments give to a name, as in `Queue.prototype.push = …`. */
  readonly expandos = new Map<string, Shape>();
  /** The names that `import * as` binds. */
  readonly namespaces = new Set<string>();

  inBody<T>(changes: Partial<Body>, walk: () => T): T {
    return this.with("body", { ...this.body, ...changes }, walk);
  }

  define(key: string, value: Term): void {
    this.file.define(key, value);
    this.noteBound(key);
  }

  noteBound(key: string): void {
    if (this.exporting === this.file.scope) this.exportAs(key, this.file.lookUp(key, Infinity));
  }

  exportAs(key: string, value: Term): void {
    this.module.members.set(key, t.either(value));
  }

  /** Gives each name in a pattern its part of the value. */
  destructure(pattern: SyntaxNode | undefined, value: Term, bind: (name: SyntaxNode, value: Term) => void): void {
    switch (pattern?.type) {
      case "identifier":
      case "shorthand_property_identifier_pattern":
        bind(pattern, value);
        return;
      case "assignment_pattern":
      case "object_assignment_pattern":
        this.destructure(pattern.field("left"), t.either(value, t.like(this.field(pattern, "right"))), bind);
        return;
      case "rest_pattern":
        this.destructure(pattern.operands[0], value, bind);
        return;
      case "array_pattern": {
        let index = 0;
        for (const part of pattern.children) {
          if (part.type === ",") index++;
          else if (part.named)
            this.destructure(part, part.type === "rest_pattern" ? value : t.element(value, index), bind);
        }
        return;
      }
      case "object_pattern":
        for (const part of pattern.operands) {
          const key = part.field("key") ?? part.field("left") ?? part;
          const held = part.type === "rest_pattern" ? value : this.file.use(t.member(value, this.walkKey(key)), key);
          this.destructure(part.field("value") ?? part, held, bind);
        }
        return;
      default:
        this.visit(pattern);
    }
  }

  /** The name of a property. A computed one is walked, and keeps its brackets. */
  walkKey(name: SyntaxNode): string {
    if (name.type === "computed_property_name") this.visitParts(name);
    return name.type === "string" ? unquoted(name) : name.text;
  }
}

export function unquoted(literal: SyntaxNode): string {
  return literal.text.slice(1, -1);
}

export function hasModuleSyntax(program: SyntaxNode): boolean {
  return program.children.some(({ type }) => type === "import_statement" || type === "export_statement");
}
