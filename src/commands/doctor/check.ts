import * as v from "valibot";

export const CheckSchema = v.object({
  name: v.string(),
  /** A `failure` loses or hides notes, or breaks git. A `warning` costs time or a feature. */
  status: v.picklist(["ok", "warning", "failure"]),
  message: v.string(),
  fix: v.optional(v.string()),
  /** Whether `fix` is a shell command, to be run at the root of the work tree. */
  runnable: v.optional(v.boolean()),
});

export type Check = v.InferOutput<typeof CheckSchema>;

export type Outcome = Omit<Check, "name">;

export function ok(message: string): Outcome {
  return { status: "ok", message };
}

export function fixedBy(command: string, status: "warning" | "failure", message: string): Outcome {
  return { status, message, fix: command, runnable: true };
}

export function problemsOrOk(message: string, ...problems: (Outcome | false | undefined)[]): Outcome[] {
  const found = problems.filter((problem) => !!problem);
  return found.length > 0 ? found : [ok(message)];
}
