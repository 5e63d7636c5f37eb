import { VERSION_LINE } from "./support/build.ts";

const argv = process.argv.slice(2);

// Shell prompts and scripts call this often, so it loads no other code.
if (argv[0] === "--version") {
  console.log(VERSION_LINE);
} else {
  const { runCli } = await import("./cli/run.ts");
  process.exit(await runCli(argv, process.env));
}
