import { version } from "../../package.json";

export const VERSION: string = version;

export const VERSION_LINE = `ultragit ${VERSION}`;

/** A hash of the sources, set by the compiler. It is in every cache key, so builds never share results. */
export const BUILD_ID: string = process.env.ULTRAGIT_BUILD_ID ?? "source";
