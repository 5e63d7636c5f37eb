/** Imported `with { type: "file" }`: the path of a file embedded in the binary. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
