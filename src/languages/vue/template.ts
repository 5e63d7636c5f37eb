import { camelCase, maskNested } from "../component/expressions.ts";
import { markupReader } from "../component/index.ts";
import type { Attribute, Element, Markup } from "../component/markup.ts";

/** The HTML and SVG elements that a component may be named after. In lower case they always mean the element. */
const NATIVE_TAG = new RegExp(
  `^(?:${`a abbr address area article aside audio b base blockquote body br button canvas caption cite code col colgroup
  data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure footer form h[1-6] head header
  hgroup hr html i iframe img input ins kbd label legend li link main map mark menu meta meter nav noscript object ol
  optgroup option output p picture pre progress q s samp script section select small source span strong style sub summary
  sup table tbody td template textarea tfoot th thead time title tr track u ul var video slot component svg circle defs
  ellipse filter g image line marker mask path pattern polygon polyline rect stop switch symbol text use view`.replace(
    /\s+/g,
    "|",
  )})$`,
);
const BUILT_IN_DIRECTIVE = /^(?:bind|on|slot|if|else|else-if|for|show|model|text|html|once|memo|pre|cloak)$/;
const SHORTHANDS: Readonly<Record<string, string>> = { ":": "bind", ".": "bind", "@": "on", "#": "slot" };
const ENTITIES: Readonly<Record<string, string>> = { "&amp;&amp;": "&&", "&lt;": "<", "&gt;": ">", "&quot;": '"' };

function readAttribute(markup: Markup, element: Element, { name, start, value }: Attribute): void {
  const code = markup.slice(value);
  const [, long, short = "", argument = ""] = /^(?:v-([\w-]+):?|([:.@#]))(\[.*\]|[^.]*)/.exec(name) ?? [];
  const directive = long ?? SHORTHANDS[short] ?? (name === "slot-scope" ? "slot" : undefined);
  if (directive === undefined) {
    if (value && name === "ref") markup.mention("name", value.start, code);
    if (value && name === "is") markup.mention("tag", value.start, code, code.replace(/^vue:/, ""));
    return;
  }
  const argumentStart = start + name.lastIndexOf(argument);
  if (!BUILT_IN_DIRECTIVE.test(directive)) markup.mention("name", start, name, camelCase(`v-${directive}`));
  if (argument.startsWith("["))
    markup.addExpression({ start: argumentStart + 1, end: argumentStart + argument.length - 1 });
  else if (directive === "bind" && !value) markup.mention("name", argumentStart, argument, camelCase(argument));
  if (!value) return;

  const keyword = directive === "for" ? /(?<=[\s)\]}])(?:in|of)\s/.exec(maskNested(code)) : null;
  if (directive === "slot") {
    markup.declare(element, value);
  } else if (keyword) {
    markup.declare(element, { start: value.start, end: value.start + keyword.index });
    const items = { start: value.start + keyword.index + keyword[0].length, end: value.end };
    if (/^[\s(]*[\w$]/.test(code)) element.items = items;
    markup.addExpression(items);
  } else {
    markup.addExpression(
      value,
      code.replace(/&amp;&amp;|&\w+;/g, (entity) => (ENTITIES[entity] ?? entity).padStart(entity.length)),
    );
  }
}

export const readVue = markupReader({
  braces: "nowhere",
  readBraces(markup, at) {
    const end = markup.text.startsWith("{{", at) && markup.open.length > 0 ? markup.text.indexOf("}}", at) : -1;
    if (end < 0) return at + 1;
    const isVerbatim = markup.open.some(({ attributes }) => attributes.some(({ name }) => name === "v-pre"));
    if (!isVerbatim) markup.addExpression({ start: at + 2, end });
    return end + 2;
  },
  readTag(markup, element) {
    const { tag, start, attributes } = element;
    if (markup.open.length === 0) return tag !== "template" || (markup.attribute(element, "lang") ?? "html") !== "html";
    if (!NATIVE_TAG.test(tag)) markup.mention("tag", start + 1, tag);
    for (const attribute of attributes) readAttribute(markup, element, attribute);
    return false;
  },
  readRawText(markup, element, content) {
    if (element.tag === "script") markup.addScriptElement(element, content, false);
    if (element.tag === "template") markup.addWords(content);
    if (element.tag !== "style") return;
    for (const { 0: code, index } of markup.slice(content).matchAll(/(?<=v-bind\(\s*(["']?))[\w$].*?(?=\1\s*\))/g))
      markup.addExpression({ start: content.start + index, end: content.start + index + code.length });
  },
});
