import * as v from "valibot";
import { argument, type Parameter } from "../../commands/parameters.ts";

const SHELLS = ["bash", "zsh", "fish"] as const;

export type Shell = (typeof SHELLS)[number];

export const SHELL: Parameter<Shell> = {
  ...argument("SHELL", "bash, zsh or fish"),
  schema: v.picklist(SHELLS, "must be bash, zsh or fish"),
  choices: SHELLS,
};
