/** Sorts the files that no grammar reads, by how they may name code. */

import { posix } from "node:path";

/** `code` is in a language that we cannot parse, `markup` is a page or template, and `data` is any other text. */
export type UnparsedKind = "code" | "markup" | "data";

const CODE =
  words(`ada adb ads applescript asm awk bat bzl cbl cjsx clj cljc cljs cls cmake cmd cob coffee cr cu cuh d dart
  def el elm erl ex exs f f03 f08 f90 f95 fish for fs fsi fsx gd gjs gleam glsl gradle groovy gts hlsl hrl hs hx i
  imba inc ipynb jl l lean lhs lisp ll lua m metal ml mli mm mojo nim nix odin pas pl pm pp proto ps1 psm1
  purs pxd pxi pyx r re res rkt robot s sc scala scm sol sql star sv swift tcc tcl v vala vb vhd vim wat wgsl y
  yy zig`);
const MARKUP =
  words(`ascx aspx axaml cshtml eex ejs erb ftl fxml gohtml gsp haml handlebars hbs heex htm html j2 jade jinja
  jinja2 jsp jspx latte liquid marko mdx mustache njk pug qml razor riot slim storyboard templ tera tmpl tpl twig ui vm
  wxml xaml xhtml xib`);
/** Prose, styles, media, archives, build products and records, none of which runs code. */
const INERT =
  words(`1 3 5 7 8 7z a adoc ai asc asciidoc avi avif bin bmp bz2 class crt css csv db diff dll doc docx dylib eot
  eps exe flac gif golden gz icns ico jar jpeg jpg key less lock lockb log map markdown md mo mov mp3 mp4 ndjson jsonl npy
  o ogg org otf parquet patch pdf pem png po pot psd pyc rst rtf sass scss snap so sqlite styl sum svg tar tex tgz tif
  tiff tsv ttf txt wasm wav webm webp woff woff2 xls xlsx xz zip zst`);
/** Such as `LICENSE`, `.gitignore` and `pnpm-lock.yaml`. */
const INERT_NAME = /^(?:[A-Z][A-Z_-]+|\.git\w+|\.mailmap)$|-lock\.\w+$/;

function words(list: string): ReadonlySet<string> {
  return new Set(list.split(/\s+/));
}

/** Undefined for a file that cannot use code. */
export function unparsedKind(path: string): UnparsedKind | undefined {
  const filename = posix.basename(path);
  const extension = posix.extname(filename.replace(/\.in$/, "")).slice(1).toLowerCase();
  if (INERT.has(extension) || INERT_NAME.test(filename)) return undefined;
  if (MARKUP.has(extension)) return "markup";
  // A source file's template, such as `config.h.in`, is code too.
  return CODE.has(extension) || /\.(?:[ch]|[ch]pp|py|rs|js)\.in$/.test(filename) ? "code" : "data";
}
