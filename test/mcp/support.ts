import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY } from "../support/sandbox.ts";

/** The official client, talking to the compiled binary. Declare it with `await using`. */
export async function connect(sandbox, args = [], options = {}, roots = undefined) {
  const client = new Client({ name: "test", version: "1" }, options);
  if (roots) client.setRequestHandler("roots/list", () => ({ roots }));
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp", ...args], cwd: sandbox.dir, env: sandbox.env }),
  );
  const call = async (name, input = {}) => {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { isError, text: content[0].text, json: JSON.parse(content[0].text) };
  };
  return {
    client,
    call,
    text: async (name, input = {}) => (await client.callTool({ name, arguments: input })).content[0].text,
    async answer(name, input) {
      const { isError, text, json } = await call(name, input);
      if (isError) throw new Error(`${name} failed: ${text}`);
      return json;
    },
    async error(name, input) {
      const { isError, text, json } = await call(name, input);
      if (!isError) throw new Error(`${name} did not fail: ${text}`);
      return json.error;
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
