import { type GitConfig, listRemotes } from "./config.ts";

interface PullRequest {
  readonly number: number;
  /** Null when no remote has a web address. */
  readonly url: string | null;
}

/** The pull request that a forge's merge subject names. */
export function findPullRequest(subject: string, config: GitConfig): PullRequest | null {
  const digits = /^Merge pull request #(\d+)/.exec(subject) ?? /.*\((?:pull request )?[#!](\d+)\)/.exec(subject);
  if (!digits) return null;
  const number = Number(digits[1]);
  const remotes = listRemotes(config);
  // In a fork, the numbers belong to the upstream project.
  const url = toWebUrl(remotes.get("upstream") ?? remotes.get("origin") ?? [...remotes.values()][0] ?? "");
  return { number, url: url ? `${url}/${pullsPath(url)}/${number}` : null };
}

/** Drops any user name, token and SSH port. */
function toWebUrl(remote: string): string | undefined {
  const [, host, path] =
    /^https?:\/\/(?:[^/]*@)?([^/]+)\/(.+)$/.exec(remote) ??
    /^(?:ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/(.+)$/.exec(remote) ??
    /^(?:[^/]*@)?([^/:]+\.[^/:]+):\/?([^/].*)$/.exec(remote) ??
    [];
  return host && path ? `https://${host}/${path.replace(/(\.git)?\/?$/, "")}` : undefined;
}

function pullsPath(url: string): string {
  const { hostname } = URL.parse(url) ?? { hostname: "" };
  if (hostname.includes("gitlab")) return "-/merge_requests";
  if (hostname.includes("bitbucket")) return "pull-requests";
  return /codeberg|gitea|forgejo/.test(hostname) ? "pulls" : "pull";
}
