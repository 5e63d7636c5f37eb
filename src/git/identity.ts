import type { Environment } from "../support/environment.ts";
import type { GitConfig } from "./config.ts";

export interface Identity {
  readonly name: string;
  readonly email: string;
}

/** Used when git has no user, as in CI, so that a note can always be written. */
export const ANONYMOUS: Identity = { name: "ultragit", email: "ultragit@localhost" };

export function getIdentity(env: Environment, config: GitConfig): Identity {
  const first = (...values: (string | undefined)[]): string | undefined =>
    values.map((value) => value?.replace(/[<>\n]/g, "").trim()).find(Boolean);
  return {
    name: first(env.GIT_AUTHOR_NAME, config.get("author.name"), config.get("user.name")) ?? ANONYMOUS.name,
    email:
      first(env.GIT_AUTHOR_EMAIL, config.get("author.email"), config.get("user.email"), env.EMAIL) ?? ANONYMOUS.email,
  };
}
