// Runs the real Gemini CLI and Codex through a scripted conversation with a stand-in model on a loopback port.
// Usage: bun scripts/test-agents.ts FOLDER [gemini|codex]...
// after `npm install @google/gemini-cli @openai/codex` in FOLDER, and `scripts/build`.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Runner, ULTRAGIT } from "./benchmarks/scale/runner.ts";

const CONSTRAINT = "The broker resets a fifth socket";
const [BEFORE, AFTER] = ["size: number", "size: number, name: string"];
const CODEX_NETWORK_FEATURES = `apps plugins remote_plugin plugin_sharing tool_suggest daemon_auto_start daemon_updates
  in_app_updates api_key_model_discovery model_catalog_lookup system_proxy_fallback enable_request_compression
  unbounded_connection_retries skill_mcp_dependency_install workspace_dependencies image_generation`.split(/\s+/);

interface Script {
  /** From the home directory. */
  readonly settingsFile: string;
  settings(url: string): string;
  readonly args: readonly string[];
  /** The model's events in turn: it reads, edits, and from then on says that it is done. */
  reply(turn: number): object[];
}

const SCRIPTS: Readonly<Record<string, Script>> = {
  gemini: {
    settingsFile: ".gemini/settings.json",
    settings: () =>
      JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        tools: { useRipgrep: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    // With no one to ask, it offers a server's tools only if they are allowed.
    args: [
      "--model=gemini-2.5-flash",
      "--approval-mode=auto_edit",
      "--allowed-mcp-server-names=ultragit",
      "--prompt=Name the pool",
    ],
    reply(turn) {
      const edit = { file_path: "pool.ts", instruction: "Add a name", old_string: BEFORE, new_string: AFTER };
      const functionCall = [
        { name: "read_file", args: { file_path: "pool.ts" } },
        { name: "replace", args: edit },
      ][turn];
      const parts = [functionCall ? { functionCall } : { text: "Done." }];
      return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
    },
  },
  codex: {
    settingsFile: ".codex/config.toml",
    settings: (url) => `model = "stand-in"
model_provider = "local"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
model_providers.local = { name = "local", base_url = "${url}/v1", wire_api = "responses" }
[features]
${CODEX_NETWORK_FEATURES.map((name) => `${name} = false\n`).join("")}`,
    // No one is there to trust the hooks, and the only commands are the two below.
    args: ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "Name the pool"],
    reply(turn) {
      const cmd = ["sed -n 1,3p pool.ts", `sed -i.old 's/${BEFORE}/${AFTER}/' pool.ts`][turn];
      const item = cmd
        ? {
            type: "function_call",
            call_id: `c${turn}`,
            name: "exec_command",
            arguments: JSON.stringify({ cmd, login: false }),
          }
        : { type: "message", id: `m${turn}`, role: "assistant", content: [{ type: "output_text", text: "Done." }] };
      const response = { id: `r${turn}` };
      return [
        { type: "response.created", response },
        { type: "response.output_item.done", item },
        { type: "response.completed", response },
      ];
    },
  },
};

const [folder, ...chosen] = process.argv.slice(2);
if (!folder) throw new Error("usage: test-agents.ts FOLDER [gemini|codex]...");
for (const [name, script] of Object.entries(SCRIPTS)) {
  if (chosen.length > 0 && !chosen.includes(name)) continue;
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ultragit-agents-")));
  try {
    await converse(name, script, resolve(folder, "node_modules/.bin", name), scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function converse(name: string, script: Script, program: string, scratch: string): Promise<void> {
  const requests: string[] = [];
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      if (!/streamGenerateContent|\/responses$/.test(request.url)) return new Response("", { status: 404 });
      const events = script.reply(requests.push(await request.text()) - 1);
      const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    },
  });
  const url = server.url.origin;
  const [home, cwd] = [join(scratch, "home"), createRepository(join(scratch, "repo"))];
  const env = {
    HOME: home,
    PATH: `${dirname(ULTRAGIT)}:${process.env.PATH}`,
    // Any other request ends at the stand-in too.
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    OLLAMA_HOST: url,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: "stand-in",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    ULTRAGIT_AGENT_TIMEOUT: "25000",
  };
  await Bun.write(join(home, script.settingsFile), script.settings(url));
  Bun.spawnSync([ULTRAGIT, "agent", "install", name], { cwd, env });
  const child = Bun.spawn([program, ...script.args], {
    cwd,
    env,
    stdin: "ignore",
    stdout: "ignore",
    stderr: "pipe",
    timeout: 180_000,
  });
  const [log] = await Promise.all([child.stderr.text(), child.exited]);

  const checks = {
    "the lean tools are offered": requests[0]?.includes("ultragit") && requests[0].includes("Before changing code"),
    "the constraint follows the read": !requests[0]?.includes(CONSTRAINT) && requests[1]?.includes(CONSTRAINT),
    "the finding comes before the stop": /Finding of .*use\.ts/.test(requests[3] ?? ""),
    "it then stops": requests.length === 4 && child.exitCode === 0,
  };
  for (const [claim, holds] of Object.entries(checks)) console.log(`${holds ? "ok  " : "FAIL"} ${name}: ${claim}`);
  if (Object.values(checks).every(Boolean)) return;
  console.error(`${requests.length} requests\n${log}`);
  process.exitCode = 1;
}

function createRepository(dir: string): string {
  mkdirSync(dir);
  writeFileSync(join(dir, "pool.ts"), `export function acquire(${BEFORE}) {\n  return Math.min(size, 4);\n}\n`);
  writeFileSync(join(dir, "use.ts"), 'import { acquire } from "./pool.ts";\nexport const use = () => acquire(1);\n');
  const runner = new Runner(dir);
  runner.git("init", "--quiet");
  runner.git("add", ".");
  runner.git("commit", "--quiet", "--message=Add a pool");
  runner.run([ULTRAGIT, "annotate", "pool.ts", "acquire", "--constraint", CONSTRAINT]);
  return dir;
}
