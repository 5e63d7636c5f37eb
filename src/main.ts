import { version } from "../package.json";

console.log(`ultragit ${version}`);
