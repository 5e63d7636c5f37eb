import { Sandbox } from "../support/sandbox.ts";

/** The result of `check`, with its exit status. */
export function check(repo, ...args) {
  const { status, stdout, stderr } = repo.run(["check", ...args]);
  if (status !== 0 && status !== 3) throw new Error(`check ${args.join(" ")} exited ${status}: ${stderr}`);
  return { status, ...JSON.parse(stdout) };
}

export function changesIn(repo, ...args) {
  return check(repo, ...args)
    .units.map(({ change, file, anchor }) => `${change} ${file}::${anchor}`)
    .sort();
}

export function edit(repo, file, from, to) {
  const text = repo.read(file);
  if (!text.includes(from)) throw new Error(`${file} does not hold ${from}`);
  repo.write({ [file]: text.replaceAll(from, to) });
}

export const SESSION = "src/tls/session.rs";
export const RECONNECT = "src/mqtt/reconnect.rs";
export const ASSUMPTION = "assumes max_sessions is 4; will leak file descriptors if increased";

/** `ReconnectHandler::attempt` has a note that says what it assumes about `max_sessions`. */
export function brokerRepo() {
  const repo = Sandbox.repo({
    [SESSION]: `pub struct TlsSessionCache;

impl TlsSessionCache {
    pub fn max_sessions(&self) -> usize {
        4
    }

    pub fn is_empty(&self) -> bool {
        true
    }
}
`,
    [RECONNECT]: `pub struct ReconnectHandler;

impl ReconnectHandler {
    pub fn attempt(&self) -> Vec<u8> {
        vec![0; 4]
    }

    pub fn delay(&self) -> u64 {
        30
    }
}
`,
  });
  repo.json(
    "annotate",
    RECONNECT,
    "attempt",
    "--intent",
    "Reconnects",
    "--depends-on",
    `${SESSION}:max_sessions=${ASSUMPTION}`,
  );
  return repo;
}

export const PARSE = `export function parse(text: string): number[] {
  const parts = text.split(",").map((part) => part.trim());
  return parts.filter((part) => part !== "").map((part) => Number.parseInt(part, 10));
}
`;

/** `parse` is called by `total`, which a test calls. */
export function parserRepo() {
  return Sandbox.repo({
    "src/parse.ts": `${PARSE}\nexport const LIMIT = 10;\n`,
    "src/total.ts": `import { parse } from "./parse.ts";

export function total(text: string): number {
  return parse(text).reduce((sum, each) => sum + each, 0);
}

export function unrelated(): number {
  return 1;
}
`,
    "test/total.test.ts": `import { total } from "../src/total.ts";

test("adds up", () => {
  expect(total("1,2")).toBe(3);
});
`,
  });
}
