/** Imported `with { type: "file" }`: the path of a file embedded in the binary. */
declare module "*.wasm" {
  const path: string;
  export default path;
}

/** These are imported `with { type: "text" }`. */
declare module "*.bash" {
  const text: string;
  export default text;
}

declare module "*.zsh" {
  const text: string;
  export default text;
}

declare module "*.fish" {
  const text: string;
  export default text;
}

declare module "*.sh" {
  const text: string;
  export default text;
}
