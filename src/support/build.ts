import { version } from "../../package.json";

export const VERSION: string = version;

export const VERSION_LINE = `ultragit ${VERSION}`;

/** A hash of the sources, set by the compiler. Caches carry it, so no other build's results are ever reused. */
export const BUILD_ID: string = process.env.ULTRAGIT_BUILD_ID ?? "source";
