import * as v from "valibot";
import { isRecord } from "../support/collections.ts";
import { failure, type UltragitError } from "../support/errors.ts";
import { RISK_LEVELS, type RiskLevel } from "./check/risk.ts";

const LONGEST_COMMAND = 2000;
/** Control characters can make a terminal show one command and run another. */
const VISIBLE = /^(?:[^\p{Cc}\p{Cf}]|[\n\t])*$/u;

const optionalText = v.pipe(v.nullish(v.string(), ""), v.trim());

const ProposalSchema = v.object({
  command: v.pipe(v.string(), v.maxLength(LONGEST_COMMAND), v.transform(stripMarkup), v.nonEmpty(), v.regex(VISIBLE)),
  title: optionalText,
  explanation: optionalText,
  risk_level: v.pipe(v.nullish(v.string(), "safe"), v.transform(parseRiskLevel)),
});

export type Proposal = v.InferOutput<typeof ProposalSchema>;

/** The JSON Schema that constrains the model. The lengths stop a small model that has begun to repeat itself. */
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

/** Finds the suggestions in an answer, ignoring any thinking, prose and code fences. */
export function readAnswer(answer: string): Proposal[] {
  const text = answer.replace(/^[\s\S]*<\/think(?:ing)?>|<think(?:ing)?>[\s\S]*/g, "").trim();
  const json = outermostJson(text);
  const items = isRecord(json) ? (json.suggestions ?? [json]) : (json ?? fencedCommands(text));
  if (!Array.isArray(items) || items.length === 0) throw badAnswerError("it held no suggestions in valid JSON");
  const proposals = items.flatMap((item) => {
    const parsed = v.safeParse(ProposalSchema, item);
    return parsed.success ? { ...parsed.output, title: parsed.output.title || parsed.output.command } : [];
  });
  if (proposals.length === 0) throw badAnswerError("it held no usable command");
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

function stripMarkup(text: string): string {
  return text
    .trim()
    .replace(/^```(?:\w*\n)?([\s\S]*?)```$/, "$1")
    .replace(/^`([^`]*)`$/, "$1")
    .trim()
    .replace(/^\$ +/, "");
}

/** An unknown level counts as moderate, since the model saw some risk. */
function parseRiskLevel(text: string): RiskLevel {
  const word = text.trim().toLowerCase();
  return RISK_LEVELS.find((level) => level === word) ?? (/^(|low|none)$/.test(word) ? "safe" : "moderate");
}

function badAnswerError(reason: string): UltragitError {
  const hint = "Reword the question, or choose a larger model with --model.";
  return failure("ollama_bad_answer", `the model's answer could not be used (${reason})`, hint);
}
