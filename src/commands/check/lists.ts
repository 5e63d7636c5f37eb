import * as ui from "../../pipeline/render/document.ts";
import { counted } from "../../support/words.ts";

const NAMES_SHOWN = 4;

export function listView<T>(
  items: readonly T[],
  limit: number,
  noun: string,
  toCells: (item: T) => ui.Inline[],
): ui.Block[] {
  const rows = items.slice(0, limit).map(toCells);
  return ui.blocks(rows.length > 0 && ui.rows(rows), moreView(items.length - limit, noun));
}

export function moreView(hidden: number, noun: string): ui.Block | false {
  return hidden > 0 && ui.omission(ui.dim(`… and ${counted(hidden, `more ${noun}`)}, which --format json lists.`));
}

export function listNames(names: readonly string[], shown = NAMES_SHOWN): ui.Inline {
  return ui.joined(", ", ...names.slice(0, shown).map(ui.code), names.length > shown && ui.dim("and more"));
}
