import { defineTextCommand } from "../../commands/command.ts";
import { toggle } from "../../commands/parameters.ts";
import { SHELL } from "./shell.ts";
import bash from "./shells/completion.bash" with { type: "text" };
import fish from "./shells/completion.fish" with { type: "text" };
import zsh from "./shells/completion.zsh" with { type: "text" };
import bashKey from "./shells/key-binding.bash" with { type: "text" };
import fishKey from "./shells/key-binding.fish" with { type: "text" };
import zshKey from "./shells/key-binding.zsh" with { type: "text" };

export const COMPLETIONS = { bash, zsh, fish };

const KEY_BINDINGS = { bash: bashKey, zsh: zshKey, fish: fishKey };

export const command = defineTextCommand({
  summary: "Print a shell's completion script",
  details:
    "It completes commands, flags, their values, paths, revisions and the anchors of the file already typed. " +
    'In ~/.bashrc or ~/.zshrc, write eval "$(ultragit completion SHELL)". ' +
    "In config.fish, write ultragit completion fish | source.",
  examples: [
    ["completion bash", "Completion alone"],
    ["completion zsh --key-binding", "Ctrl-G too, which turns a question into a command"],
  ],
  parameters: {
    shell: SHELL,
    key_binding: toggle("Also bind Ctrl-G, which replaces the line with the command that suggest gives for it"),
  },
  async *write({ shell, key_binding }) {
    yield COMPLETIONS[shell];
    if (key_binding) yield `\n${KEY_BINDINGS[shell]}`;
  },
});
