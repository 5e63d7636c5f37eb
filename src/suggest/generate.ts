import { type Ollama, retried } from "../retrieval/ollama.ts";
import { answerFormat, type Proposal, readAnswer } from "./answer.ts";
import { buildPrompt, type Request } from "./prompt.ts";

/** Fits the longest prompt and answer. It is constant because a change makes Ollama reload the model. */
const CONTEXT_TOKENS = 8192;
const TOKENS_PER_SUGGESTION = 300;
const REMINDER = "\n\nAnswer with the JSON object alone, and keep it short.";

export async function propose(request: Request, ollama: Ollama, model: string): Promise<Proposal[]> {
  await ollama.model(model);
  const { system, prompt } = buildPrompt(request);
  let badAnswers = 0;
  return retried(async () => {
    // At temperature 0, the same prompt would get the same bad answer.
    const answer = await ollama.generate({
      model,
      system,
      prompt: badAnswers > 0 ? prompt + REMINDER : prompt,
      format: answerFormat(request.count),
      think: false,
      options: {
        num_ctx: CONTEXT_TOKENS,
        num_predict: TOKENS_PER_SUGGESTION * request.count,
        temperature: 0.3 * badAnswers,
      },
    });
    badAnswers++;
    return readAnswer(answer);
  });
}
