import { markupReader } from "../component/index.ts";

export const readAstro = markupReader({
  braces: "outside quotes",
  readPreamble(markup) {
    const opening = markup.match(/(?:\s|<!--.*?-->)*---/sy, 0)?.[0];
    if (opening === undefined) return 0;
    const length = markup.text.slice(opening.length).search(/(?<=^[ \t]*)---/m);
    const end = length < 0 ? markup.text.length : opening.length + length;
    markup.addScript({ start: opening.length, end, isIsolated: false });
    return end + "---".length;
  },
  readBraces: (markup, at) => markup.readExpressionWithMarkup(at),
  readTag(markup, element) {
    if (/^[A-Z]|\./.test(element.tag)) markup.mention("tag", element.start + 1, element.tag);
    for (const { name, value } of element.attributes) {
      const quote = value && markup.text[value.start - 1];
      // The `>` after a template literal may be the last character of the markup, so the literal gets no separator there.
      if (value && quote === "`") markup.write(value.start - 2, `${markup.separator}\`${markup.slice(value)}\``);
      else if (value && /^on[a-z]+$/.test(name) && quote !== "=") markup.addWords(value);
    }
    return markup.attribute(element, "is:raw") !== undefined;
  },
  readRawText(markup, element, content) {
    if (element.tag === "script") markup.addScriptElement(element, content, true);
  },
});
