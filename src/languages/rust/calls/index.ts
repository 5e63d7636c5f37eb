import { memoize } from "../../../support/lazy.ts";
import { byWord, type Dialect, recipe, t } from "../../dialect.ts";
import { readManifest } from "../crates.ts";
import { locate } from "../imports.ts";
import { clues } from "./clues.ts";
import { EXPRESSION_RULES } from "./expressions.ts";
import { ITEM_RULES, macroKey } from "./items.ts";
import { RustWalker } from "./walker.ts";

const RULES = byWord(EXPRESSION_RULES, ITEM_RULES);

const PRELUDE = new Set(
  `AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn FnMut FnOnce From
  FromIterator Future Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String
  Sync ToOwned ToString TryFrom TryInto Unpin Vec drop size_of`.split(/\s+/),
);

const optional = recipe.wrapped("option", recipe.item);

const library: recipe.Library = {
  types: byWord({
    "Vec VecDeque HashSet BTreeSet BinaryHeap Iterator IntoIterator": recipe.holding("list"),
    "HashMap BTreeMap": recipe.holding("map"),
    "Option Result": recipe.holding("option"),
    "Box Rc Arc Cow Pin RefCell Ref RefMut Mutex RwLock MutexGuard": recipe.same,
    String: recipe.primitive,
  }),
  functions: byWord({
    "Some Ok": recipe.wrapped("option", recipe.same),
    "Box.new Rc.new Arc.new RefCell.new Mutex.new Arc.clone Rc.clone": recipe.same,
  }),
  methods: byWord({
    "unwrap expect unwrap_or unwrap_or_else unwrap_or_default or_insert or_insert_with or_default": recipe.item,
    "get get_mut first last pop next find": optional,
    "iter iter_mut into_iter drain filter rev skip take cloned copied as_deref as_slice entry": recipe.same,
    "ok ok_or ok_or_else map_err context with_context": recipe.same,
    "values values_mut": recipe.values,
    map: recipe.mapped,
    and_then: recipe.callbackResult,
    enumerate: recipe.enumerated,
  }),
  folds: /reduce|fold|_err|or_else/,
  factories: ["new", "default", "from", "with_capacity"],
  identities: ["clone", "to_owned", "as_ref", "as_mut", "borrow", "borrow_mut", "lock", "unwrap"],
};

export const dialect: Dialect = {
  family: "rust",
  hoisted: false,
  library,
  clues,
  locate,
  readManifest,
  extract(root, file) {
    new RustWalker(file, RULES).visitParts(root);
    file.fileScope.exportTo(file.root);
    const globs = file.fileScope.fallback;
    file.fileScope.fallback = memoize((key: string) => {
      const name = t.nameOfKey(key);
      if (key === macroKey(name)) return t.first(t.published(key), t.external(name));
      const isCrate = key === t.typeKey(name) && /^[a-z]/.test(name);
      // A macro or `include!` may have brought any other name.
      const otherwise = PRELUDE.has(name) ? t.external(name) : t.unbound(name);
      return t.first(globs?.(key) ?? t.NOTHING, isCrate ? t.moduleOf(name) : otherwise);
    });
  },
};
