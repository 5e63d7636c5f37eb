import { expect, test } from "bun:test";
import { findSecret } from "../../src/notes/secrets.ts";
import { Member } from "./support.ts";

/** Made up here, so that no scanner takes this file for a leak. */
const random = (length) => "q7Zk2Xw9Lm4Rb8Tn".repeat(8).slice(0, length);
const TOKEN = `ghp_${random(36)}`;

test.each([
  `-----BEGIN ${"OPENSSH PRIVATE"} KEY-----`,
  `-----BEGIN ${"PRIVATE"} KEY-----`,
  `use AKIA${random(16).toUpperCase()} for now`,
  TOKEN,
  `github_pat_${random(60)}`,
  `glpat-${random(20)}`,
  `xoxb-1${random(30)}`,
  `sk_live_${random(24)}`,
  `sk-proj-${random(48)}`,
  `AIza${random(35)}`,
  `npm_${random(36)}`,
  `eyJ${random(20)}.eyJ${random(40)}.${random(43)}`,
  `postgres://app:${random(10)}@db.internal/app`,
  `Authorization: Bearer ${random(32)}`,
  `AWS_SECRET_ACCESS_KEY=${random(40)}`,
  `"password": "${random(18)}"`,
])("text %# is taken for a secret", (text) => {
  expect(findSecret(text)).toBeDefined();
});

test.each([
  "The private key must never be logged, nor the access token",
  "-----BEGIN CERTIFICATE-----",
  "password = process.env.DATABASE_PASSWORD",
  "token: refreshAccessTokenFromKeychain()",
  "secret = hmac_sha256_signing_key_v2",
  "postgres://user:password@localhost and https://ci:${TOKEN}@example.com",
  "Authorization: Bearer <your token here>",
  "Reverts 9f63b99c1d0e4a7b8c2d3e4f5a6b7c8d9e0f1a2b; see task-queue-backpressure-and-retry-design-2",
  "Tokens start with ghp_ or sk-",
])("%s is not", (text) => {
  expect(findSecret(text)).toBeUndefined();
});

test("annotate, import and correct refuse a secret without repeating it, and name the flag that allows it", () => {
  const repo = Member.alone({ init: false });
  const annotation = { timestamp: "2024-01-01T00:00:00Z", regions: [{ file: "a.ts", intent: "Why", tags: [TOKEN] }] };
  const attempts: [string[], string?][] = [
    [["annotate", "a.ts", "a", "--intent", "Why", "--constraint", `Send ${TOKEN}`]],
    [["annotate", "--stdin"], JSON.stringify({ regions: [{ file: "a.ts", intent: "Why", reasoning: TOKEN }] })],
    [["import"], JSON.stringify({ commit_sha: repo.head(), annotation })],
    [["correct", "a.ts", "a", "--reason", TOKEN]],
  ];
  for (const [args, stdin] of attempts) {
    const before = repo.git("for-each-ref", "refs/notes");
    const error = repo.error(args, { stdin });
    expect(error).toMatchObject({
      status: 2,
      code: "looks_like_secret",
      hint: expect.stringContaining("--allow-secret"),
    });
    expect(error.message).not.toContain(TOKEN);
    expect(repo.git("for-each-ref", "refs/notes")).toBe(before);
    expect(repo.run([...args, "--allow-secret"], { stdin }).status).toBe(0);
  }
});
