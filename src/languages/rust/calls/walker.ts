import { type Shape, type SyntaxNode, type Term, t, Walker } from "../../dialect.ts";

/** A module and its parents within the file. */
export interface Module {
  readonly shape: Shape;
  readonly name: string;
  readonly parent: Module | undefined;
}

export class RustWalker extends Walker {
  module: Module = { shape: this.file.root, name: "", parent: undefined };
  /** The `impl` or trait whose items are being walked. */
  owner: Shape | undefined;

  /** What a path names. Modules and types have other keys than values, since they may share a name. */
  path(node: SyntaxNode | undefined, keyOf: (name: string) => string = t.typeKey): Term {
    switch (node?.type) {
      case undefined:
        return t.UNKNOWN;
      case "crate":
        return t.moduleOf("crate");
      case "self":
        return this.module.shape;
      case "super":
        return this.#above(1);
      case "identifier":
      case "type_identifier":
      case "primitive_type":
        return this.file.name(node, keyOf(node.text));
      case "scoped_identifier":
      case "scoped_type_identifier": {
        const [outer, name] = [node.field("path"), node.name];
        if (name?.type === "super") return this.#above(node.text.split("super").length - 1);
        return outer ? this.file.member(this.path(outer), name, keyOf(name?.text ?? "")) : this.path(name, keyOf);
      }
      case "generic_type":
      case "generic_type_with_turbofish":
        this.field(node, "type_arguments");
        return this.path(node.field("type"));
      default:
        return this.visit(node);
    }
  }

  /** Binds the names in a pattern, from an offset on. */
  bind(pattern: SyntaxNode | undefined, value: Term, from: number): undefined {
    if (!pattern) return;
    const type = pattern.field("type");
    const parts = pattern.operands.filter((part) => part !== type);
    if (pattern.type === "identifier" && /^[a-z_]/.test(pattern.text)) {
      this.file.write(pattern.text, value, from);
    } else if (pattern.type.endsWith("identifier")) {
      this.visit(pattern);
    } else if (pattern.type === "struct_pattern") {
      const owner = t.instance(this.path(type));
      for (const part of parts) {
        const name = part.name;
        const held = this.file.member(owner, name, t.fieldKey(name?.text ?? ""));
        if (part.field("pattern")) this.bind(part.field("pattern"), held, from);
        else if (name) this.file.write(name.text, held, from);
      }
    } else if (type) {
      const variant = this.visit(type);
      for (const [index, part] of parts.entries())
        this.bind(part, /^(?:Some|Ok)$/.test(type.text) ? t.element(value) : t.parameter(variant, index), from);
    } else {
      const isSequence = pattern.type === "tuple_pattern" || pattern.type === "slice_pattern";
      for (const [index, part] of parts.entries()) {
        if (part.role === "condition") this.visit(part);
        else this.bind(part, isSequence ? t.element(value, index) : value, from);
      }
    }
  }

  #above(steps: number): Term {
    let module = this.module;
    for (let left = steps; left > 0; left--) {
      if (!module.parent) return t.moduleOf(`super ${left}`);
      module = module.parent;
    }
    return module.shape;
  }
}
