import type { Message } from "ollama/browser";
import { isOllamaError, type Ollama, retried, type Token, toWarning } from "../retrieval/ollama.ts";
import { uniqueBy } from "../support/collections.ts";
import { timed } from "../support/log.ts";
import type { Reporter } from "../support/reporter.ts";
import { readAnswer } from "./answer.ts";
import { type Machine, passes, type Review, review, type Suggestion } from "./check/review.ts";
import { readScript } from "./check/script.ts";
import { addReminder, buildAlternative, buildPrompt, type Request } from "./prompt.ts";
import { planSecondRound } from "./second-round.ts";
import { SpeedRecord } from "./speed.ts";

export interface Generator extends Machine {
  readonly ollama: Ollama;
  readonly model: string;
  readonly report: Reporter;
}

export const MODEL_OPTIONS = {
  /** Fits the longest prompt and answer. It is constant because a change makes Ollama reload the model. */
  num_ctx: 8192,
  /** Room for a model that thinks although it is told not to. A command ends the answer long before. */
  num_predict: 4096,
} as const;
const DEFAULT_COUNT = 3;
/** Without `--count`, another command is asked for only if all should be there within this time. */
const QUICK_ANSWER_MS = 3000;

/** Asks for a command, once more if the manual disagrees with it, and then for alternatives. Those with warnings come last. */
export async function suggestCommands(request: Request, generator: Generator): Promise<Suggestion[]> {
  const { ollama, model, manual, env, report } = generator;
  const speed = new SpeedRecord(env, ollama.url, await ollama.model(model));
  const { budget } = speed;
  const start = performance.now();
  let rounds = 0;
  const ask = async (messages: Message[], temperature = 0): Promise<Review[]> => {
    rounds++;
    const commands = await timed("Ollama chat", () => complete(messages, temperature, generator, speed));
    return timed("review", () => Promise.all(commands.map((command) => review(command, generator))));
  };
  const hasTime = (): boolean => ((performance.now() - start) * (rounds + 1)) / rounds < QUICK_ANSWER_MS;

  // At temperature 0, the same prompt would get the same bad answer. The Bash grammar loads while the model works.
  const prompt = buildPrompt(request, budget);
  const draft = retried(() => ask(rounds > 0 ? addReminder(prompt) : prompt, 0.3 * rounds));
  let [reviews] = await Promise.all([draft, readScript("true")]);
  const { count = DEFAULT_COUNT } = request;
  try {
    const [first] = reviews.toSorted(byPassing);
    const second = first && planSecondRound(request, first, manual, budget);
    if (second) {
      const better = (await ask(second.prompt)).filter(second.accepts);
      if (better.length > 0) reviews = [...better, ...reviews.filter(passes)];
    }
    while (reviews.length < count && reviews.every(passes) && (request.count !== undefined || hasTime())) {
      const known = reviews.map(({ suggestion }) => suggestion.command);
      const others = await ask(buildAlternative(request, known, budget));
      const fresh = others.filter((other) => passes(other) && !known.includes(other.suggestion.command));
      if (fresh.length === 0) break;
      reviews.push(...fresh);
    }
  } catch (error) {
    if (!isOllamaError(error)) throw error;
    if (error.code !== "ollama_bad_answer") report.warn(toWarning(error, "the model was not asked again"));
  }
  const ranked = reviews.toSorted(byPassing).map(({ suggestion }) => suggestion);
  return uniqueBy(ranked, ({ command }) => command).slice(0, count);
}

function byPassing(a: Review, b: Review): number {
  return Number(passes(b)) - Number(passes(a));
}

/** Reads the answer as it is written, and stops the model as soon as the command is complete. */
export async function complete(
  messages: Message[],
  temperature: number,
  { ollama, model }: Pick<Generator, "ollama" | "model">,
  speed?: SpeedRecord,
): Promise<string[]> {
  const options = { ...MODEL_OPTIONS, temperature };
  const tokens: Token[] = [];
  let answer = "";
  for await (const token of ollama.chat({ model, messages, think: false, options })) {
    tokens.push(token);
    answer += token.text;
    const commands = readAnswer(answer, token.isLast);
    if (!commands) continue;
    speed?.add(tokens);
    return commands;
  }
  return readAnswer(answer, true) ?? [];
}
