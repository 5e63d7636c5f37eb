import { VERSION } from "./support/build.ts";

const argv = process.argv.slice(2);

if (argv[0] === "--version" || argv[0] === "-V") {
  console.log(`ultragit ${VERSION}`);
} else {
  const { runCli } = await import("./cli/run.ts");
  process.exit(await runCli(argv, process.env));
}
