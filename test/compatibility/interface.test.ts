import { expect, test } from "bun:test";
import { connect } from "../mcp/support.ts";
import { Sandbox } from "../support/sandbox.ts";
import { describeFlags, describeSchema } from "./interface.ts";
import { readFixture } from "./stored.ts";

const { commands, schemas, tools } = readFixture("interface.json");
const repo = Sandbox.repo();
const run = (args) => repo.run(args);
const without = (facts, others) => facts.filter((fact) => !others.includes(fact));
const isRequirement = (fact) => fact.endsWith(" is required");

test.each(Object.entries(commands))("the command %s keeps its flags", (command, flags) => {
  expect(run([...command.split(" "), "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining(command) });
  expect(without(flags, describeFlags(run, command))).toEqual([]);
});

test.each(Object.entries(schemas))("the schema %s keeps its fields, types and values", (name, facts) => {
  expect(without(facts, describeSchema(repo.json("schema", name)))).toEqual([]);
});

test("each MCP tool keeps its arguments, and requires no new one", async () => {
  await using server = await connect(repo);
  const offered = (await server.client.listTools()).tools;
  for (const [name, released] of Object.entries<string[]>(tools)) {
    const present = describeSchema(offered.find((tool) => tool.name === name)?.inputSchema ?? {});
    const lost = without(released, present).filter((fact) => !isRequirement(fact));
    const newlyRequired = without(present, released).filter((fact) => /^\$\.\w+ is required$/.test(fact));
    expect({ name, lost, newlyRequired }).toEqual({ name, lost: [], newlyRequired: [] });
  }
});
