import type { Source } from "../support/streams.ts";
import { collectOutput, gitFailure } from "./git.ts";
import type { Identity } from "./identity.ts";
import type { Repository } from "./repository.ts";
import { FILE_MODE } from "./trees.ts";

/** A file's new text, an existing blob for it, or `null` to delete it. Paths must need no quoting. */
export type FileEdit = readonly [path: string, content: string | { readonly blob: string } | null];

interface CommitPlan {
  readonly parents: readonly string[];
  /** The tree that the edits apply to: by default the first parent's, or an empty one. */
  readonly tree?: string;
  readonly edits: Source<FileEdit>;
  readonly message: string;
  readonly identity: Identity;
  readonly date: Date;
}

/** Fast-import needs a branch. This one is reset before the end, so it is never stored. */
const SCRATCH_BRANCH = "refs/ultragit/scratch";
/** Without `--depth=0` each blob is a delta of the unrelated one before it, which makes reads slow. */
const FAST_IMPORT = ["fast-import", "--quiet", "--done", "--depth=0"];

/** Writes a commit and its objects with one process, touching no ref, index or file. Returns its id. */
export async function createCommit(repo: Repository, plan: CommitPlan): Promise<string> {
  const child = repo.git.spawn(FAST_IMPORT);
  const outcome = collectOutput(child);
  try {
    for await (const command of commandsFor(plan)) await child.stdin.write(command);
    await child.stdin.end();
  } catch (error) {
    child.kill();
    const { stderr } = await outcome;
    throw stderr === "" ? error : gitFailure(FAST_IMPORT, stderr);
  }
  const { stdout, stderr, status } = await outcome;
  if (status !== 0) throw gitFailure(FAST_IMPORT, stderr);
  return stdout.trim();
}

async function* commandsFor({ parents, tree, edits, message, identity, date }: CommitPlan): AsyncGenerator<string> {
  yield [
    `commit ${SCRATCH_BRANCH}\nmark :1\n`,
    `committer ${identity.name} <${identity.email}> ${Math.floor(date.getTime() / 1000)} +0000\n`,
    data(`${message}\n`),
    ...parents.map((parent, index) => `${index === 0 ? "from" : "merge"} ${parent}\n`),
    tree ? `M 040000 ${tree} ""\n` : "",
  ].join("");
  for await (const [path, content] of edits) {
    if (content === null) yield `D ${path}\n`;
    else if (typeof content === "string") yield `M ${FILE_MODE} inline ${path}\n${data(content)}`;
    else yield `M ${FILE_MODE} ${content.blob} ${path}\n`;
  }
  yield `\nget-mark :1\nreset ${SCRATCH_BRANCH}\n\ndone\n`;
}

function data(text: string): string {
  return `data ${Buffer.byteLength(text)}\n${text}\n`;
}
