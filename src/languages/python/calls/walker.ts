import { type Shape, type SyntaxNode, type Term, t, Walker } from "../../dialect.ts";

const SEQUENCE_PATTERNS = ["pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"];

/** What a class's code says about one attribute. A declared type wins over the values assigned. */
interface Attribute {
  /** Where it is declared as a unit. */
  name?: SyntaxNode;
  type?: Term;
  readonly values: Term[];
}

export interface ClassBody {
  readonly owner: Shape;
  readonly attributes: Map<string, Attribute>;
}

interface FunctionBody {
  /** The name of the first parameter, in a method. */
  readonly receiver: string | undefined;
  readonly returned: Term[];
  readonly yielded: Term[];
  /** Declared `global` or `nonlocal`. */
  readonly outerNames: Set<string>;
}

export class PythonWalker extends Walker {
  inClass: ClassBody | undefined;
  inFunction: FunctionBody | undefined;

  /** Binds a definition or an import. A later one in the same block replaces it. */
  define(name: string, value: Term, statement: SyntaxNode): void {
    this.file.write(name, value, statement.end, blockEnd(statement));
    this.file.scope.bind(name).defined = true;
  }

  /** Assigns to a name, an attribute or a pattern of them. */
  assign(target: SyntaxNode | undefined, value: Term, from: number, type?: Term): void {
    if (!target) return;
    if (target.type === "identifier") {
      this.#assignName(target, value, from, type);
    } else if (SEQUENCE_PATTERNS.includes(target.type)) {
      for (const [index, part] of target.operands.entries()) this.assign(part, t.element(value, index), from);
    } else if (target.type === "list_splat_pattern" || target.type === "as_pattern_target") {
      this.assign(target.operands[0], value, from);
    } else {
      // Declaring an attribute is not a use of it.
      if (this.file.unitAt(target.field("attribute")) === undefined) this.visit(target);
      const isOwn = target.type === "attribute" && target.field("object")?.text === this.inFunction?.receiver;
      if (isOwn) this.#assignAttribute(target.field("attribute"), value, type);
    }
  }

  /** Reads an annotation, which is written as an expression. */
  type(node: SyntaxNode | undefined): Term {
    switch (node?.type) {
      case "type":
      case "parenthesized_expression":
        return this.type(node.operands[0]);
      case "none":
      case "ellipsis":
        return t.NOTHING;
      case "binary_operator":
      case "union_type":
        return t.either(...node.operands.map((each) => this.type(each)));
      case "string":
        return this.#quotedType(node.child("string_content"));
      case "subscript":
      case "generic_type": {
        const [head, ...rest] = node.operands;
        return this.#generic(head, node.child("type_parameter")?.operands ?? rest);
      }
      case "member_type":
        return t.instance(this.file.member(this.visit(node.operands[0]?.operands[0]), node.operands[1]));
      default:
        return node && /^(?:\w+\.)?Self$/.test(node.text) ? this.#self() : t.instance(this.visit(node));
    }
  }

  #self(): Term {
    return this.inClass ? t.selfOf(this.inClass.owner) : t.UNKNOWN;
  }

  #generic(head: SyntaxNode | undefined, parts: readonly SyntaxNode[]): Term {
    const name = head?.text.split(".").at(-1);
    const named = this.visit(head);
    if (name === "Literal") return t.PRIMITIVE;
    if (name === "Annotated") {
      this.visitAll(parts.slice(1));
      return this.type(parts[0]);
    }
    if (name !== "Callable")
      return t.instance(
        named,
        parts.map((part) => this.type(part)),
      );
    const [taken, returned] = parts;
    const list = taken?.type === "type" ? taken.operands[0] : taken;
    const parameters = list?.type === "list" ? list.operands.map((each) => this.type(each)) : [];
    return { ...t.callable(undefined, this.type(returned)), parameters };
  }

  /** A forward reference, such as `"Optional[models.User]"`. The grammar leaves it as text. */
  #quotedType(content: SyntaxNode | undefined): Term {
    const tokens = content?.text.match(/[\p{L}_][\p{L}\d_.]*|[[\],|]/gu) ?? [];
    const single = (): Term => {
      if (!content || !/^[^[\],|]/.test(tokens[0] ?? "[")) return t.UNKNOWN;
      const [head = "", ...names] = tokens.shift()?.split(".") ?? [];
      if (head === "None") return t.NOTHING;
      if (head === "Self") return this.#self();
      const named = this.file.use(names.reduce(t.member, this.file.lookUp(head, Infinity)), content);
      const types: Term[] = [];
      if (tokens[0] !== "[") return t.instance(named);
      while (tokens.at(0) !== "]" && tokens.shift() !== undefined) types.push(union());
      tokens.shift();
      return t.instance(named, types);
    };
    const union = (): Term => {
      const type = single();
      return tokens[0] === "|" && tokens.shift() ? t.either(type, union()) : type;
    };
    return union();
  }

  #assignName(name: SyntaxNode, value: Term, from: number, type: Term | undefined): void {
    const { file } = this;
    const isOuter = this.inFunction?.outerNames.has(name.text);
    const binding = (isOuter ? file.scope.parent?.find(name.text) : undefined) ?? file.scope.bind(name.text);
    if (isOuter) file.name(name);
    // Local and class variables are often reassigned, so a call through one is not certain.
    const held = file.scope === file.fileScope || value.op === "function" ? value : t.like(value);
    const known = type ?? (binding.type ? t.first(held, binding.type) : held);
    binding.type ??= type;
    // A base class or a decorator reads the fields that a class sets.
    if (file.scope.kind === "class" && !name.text.startsWith("_")) file.markEntry(name);
    if (file.scope.kind === "class" && this.inClass) file.addOverride(this.inClass.owner, name.text, name);
    binding.defined ||= file.unitAt(name) !== undefined;
    binding.writes.push({ value: file.declared(name, known), from, until: blockEnd(name) });
  }

  #assignAttribute(name: SyntaxNode | undefined, value: Term, type: Term | undefined): void {
    if (!name || !this.inClass) return;
    const attribute = this.inClass.attributes.getOrInsert(name.text, { values: [] });
    if (this.file.unitAt(name) !== undefined) attribute.name = name;
    attribute.type ??= type;
    attribute.values.push(t.like(value));
  }
}

function blockEnd({ parent }: SyntaxNode): number {
  if (!parent) return Infinity;
  return parent.type === "block" ? parent.end : blockEnd(parent);
}
