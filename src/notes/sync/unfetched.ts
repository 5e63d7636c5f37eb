import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../workspace/workspace.ts";
import { SCRIPT } from "../hook-block.ts";
import { followedRemotes, hasBeenAsked, type Remote } from "../remotes.ts";

/** For a clone with no notes: the remote that may have some. Undefined once it has been asked. */
export function unaskedRemote(workspace: Workspace): Remote | undefined {
  const [remote] = followedRemotes(workspace.config);
  const isSetUp = existsSync(join(workspace.repo.commonDir, SCRIPT));
  return !remote || isSetUp || hasBeenAsked(workspace, remote) ? undefined : remote;
}
