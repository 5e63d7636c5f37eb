/** The calls of a directory as another tool resolves them. `truth-*.ts` write this, and `accuracy.ts` reads it. */
export interface Truth {
  readonly commit: string;
  readonly tool: string;
  readonly directory: string;
  readonly files: readonly string[];
  readonly targets: readonly Target[];
  /** The outermost named functions and methods, to which calls are attributed. */
  readonly units: readonly OuterUnit[];
}

export interface Target {
  readonly file: string;
  readonly name: string;
  /** The line of the name in the implementation. */
  readonly line: number;
  readonly isConstructor: boolean;
  readonly isNested: boolean;
  readonly callers: CallSite[];
  /** Calls that may reach it, as through an interface. They count neither way. */
  readonly maybeCallers: CallSite[];
}

export interface CallSite {
  readonly file: string;
  /** 0 stands for any code outside the units. */
  readonly line: number;
}

export interface OuterUnit {
  readonly file: string;
  readonly name: string;
  readonly line: number;
  readonly endLine: number;
}
