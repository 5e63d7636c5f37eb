import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { failure, type UltragitError } from "../support/errors.ts";
import { RISK_LEVELS, type RiskLevel } from "./check/risk.ts";

/** A suggestion as the model gave it, not yet checked. */
export interface Proposal {
  readonly command: string;
  readonly title: string;
  readonly explanation: string;
  readonly risk_level: RiskLevel;
}

const LONGEST_COMMAND = 2000;
/** Such characters can make a terminal show one command and run another. */
const VISIBLE = /^(?:[^\p{Cc}\p{Cf}]|[\n\t])*$/u;

const someText = v.pipe(v.nullish(v.string(), ""), v.trim());

const ProposalSchema = v.object({
  command: v.pipe(v.string(), v.maxLength(LONGEST_COMMAND), v.transform(bareCommand), v.nonEmpty(), v.regex(VISIBLE)),
  title: someText,
  explanation: someText,
  risk_level: v.pipe(v.nullish(v.string(), "safe"), v.transform(riskLevelOf)),
});

/** The JSON Schema that Ollama holds the model to. The lengths stop a small model that has begun to repeat itself. */
export function answerFormat(count: number): object {
  const text = (maxLength: number): object => ({ type: "string", minLength: 1, maxLength });
  const properties = {
    command: text(500),
    title: text(80),
    explanation: text(400),
    risk_level: { type: "string", enum: RISK_LEVELS },
  };
  const items = { type: "object", properties, required: Object.keys(properties) };
  return {
    type: "object",
    properties: { suggestions: { type: "array", items, minItems: 1, maxItems: count } },
    required: ["suggestions"],
  };
}

/** Finds the suggestions in an answer, among whatever thinking, prose and fences surround them. */
export function readAnswer(answer: string): Proposal[] {
  const said = answer.replace(/^[\s\S]*<\/think(?:ing)?>|<think(?:ing)?>[\s\S]*/g, "").trim();
  const json = outermostJson(said);
  const items = isRecord(json) ? (json.suggestions ?? [json]) : (json ?? fencedCommands(said));
  if (!Array.isArray(items) || items.length === 0) throw unusable("it held no suggestions in valid JSON");
  const proposals = items.flatMap((item) => {
    const parsed = v.safeParse(ProposalSchema, item);
    return parsed.success ? { ...parsed.output, title: parsed.output.title || parsed.output.command } : [];
  });
  if (proposals.length === 0) throw unusable("it held no usable command");
  return proposals;
}

function outermostJson(text: string): unknown {
  const candidates = [/\[\s*\{[\s\S]*\}\s*\]/, /\{\s*"[\s\S]*\}/].flatMap((shape) => shape.exec(text) ?? []);
  for (const candidate of candidates.sort((a, b) => b.length - a.length)) {
    try {
      return JSON.parse(candidate);
    } catch {}
  }
  return undefined;
}

/** A model that ignores the format tends to put its command in a shell block, and explain it outside. */
function fencedCommands(text: string): object[] {
  const [block, command = ""] = /```(?:bash|sh|shell|zsh|console)?\n([^{[][\s\S]*?)```/.exec(text) ?? [];
  if (!block || text.includes('"command"')) return [];
  return [{ command, explanation: text.replace(block, " ").replace(/\s+/g, " ") }];
}

function bareCommand(text: string): string {
  return text
    .trim()
    .replace(/^```(?:\w*\n)?([\s\S]*?)```$/, "$1")
    .replace(/^`([^`]*)`$/, "$1")
    .trim()
    .replace(/^\$ +/, "");
}

/** A level that we do not know still says that the model saw some risk. */
function riskLevelOf(text: string): RiskLevel {
  const word = text.trim().toLowerCase();
  return RISK_LEVELS.find((level) => level === word) ?? (/^(|low|none)$/.test(word) ? "safe" : "moderate");
}

function unusable(reason: string): UltragitError {
  const hint = "Reword the question, or choose a larger model with --model.";
  return failure("ollama_bad_answer", `the model's answer could not be used (${reason})`, hint);
}
