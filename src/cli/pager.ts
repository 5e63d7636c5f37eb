import { Git } from "../git/git.ts";
import type { Environment } from "../support/environment.ts";
import { messageOf } from "../support/errors.ts";
import { debug } from "../support/log.ts";

/** What a shell returns for a program that it cannot run or find. */
const NOT_STARTED = [126, 127];

/** Shows the text in git's pager, and waits until the user leaves it. False if there is no pager that starts. */
export async function showInPager(text: string, cwd: string, env: Environment): Promise<boolean> {
  // Ctrl-C is meant for the pager, which would lose its terminal if we exited.
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  try {
    const pager = await new Git(cwd, env).line(["var", "GIT_PAGER"]);
    if (!pager || pager === "cat") return false;
    // As in git, the user's own setting is a shell command, and less and lv are told to keep colours.
    const child = Bun.spawn(["sh", "-c", pager], {
      cwd,
      env: { LESS: "FRX", LV: "-c", ...env },
      stdio: [Buffer.from(text), "inherit", "inherit"],
    });
    return !NOT_STARTED.includes(await child.exited);
  } catch (error) {
    debug(`no pager: ${messageOf(error)}`);
    return false;
  } finally {
    process.off("SIGINT", ignore);
  }
}
