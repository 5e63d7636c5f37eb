import { messageOf } from "./errors.ts";

/** Bun's error names no line, so this one adds the first at which the text fails in the same way. */
export function parseToml(text: string): object {
  try {
    return Bun.TOML.parse(text);
  } catch (error) {
    const lines = text.split("\n");
    const line = lines.findIndex(
      (_, index) => findError(`${lines.slice(0, index + 1).join("\n")}\n`) === messageOf(error),
    );
    throw new Error(`${messageOf(error)}, at line ${line < 0 ? lines.length : line + 1}`, { cause: error });
  }
}

function findError(text: string): string | undefined {
  try {
    return void Bun.TOML.parse(text);
  } catch (error) {
    return messageOf(error);
  }
}
