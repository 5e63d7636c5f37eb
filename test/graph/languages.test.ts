import { expect, test } from "bun:test";
import { callsIn, edgesOf } from "./support.ts";

test("Rust follows modules, crates, impl blocks in other files, traits and macro arguments", async () => {
  const edges = await callsIn({
    "core/Cargo.toml": '[package]\nname = "my-core"',
    "core/src/lib.rs": "mod store; mod more; pub use crate::store::{Store, Other};",
    "core/src/store.rs": `pub struct Store { len: usize }
      pub struct Other;
      impl Store { pub fn open() -> Result<Self, ()> { todo!() } pub fn len(&self) -> usize { self.len } }
      impl Other { pub fn len(&self) -> usize { 0 } }
      mod tests { use super::*; fn inner(s: &Store) { assert_eq!(s.len(), 0); } }`,
    "core/src/more.rs": `use super::store::Store;
      pub trait Flush { fn flush(&self); }
      impl Flush for Store { fn flush(&self) {} }
      fn generic<T: Flush>(t: T) { t.flush() }`,
    "app/Cargo.toml": '[package]\nname = "app"',
    "app/src/main.rs": `use my_core::Store as S;
      fn main() { let s = S::open()?; let s = Some(s); if let Some(s) = s { s.flush() } }
      fn foreign(v: Vec<u8>) { v.len(); }`,
  });
  expect(edges).toEqual([
    "generic > Flush::flush",
    "generic ? Store::flush",
    "main > Store::flush",
    "main > Store::open",
    "tests::inner > Store::len@3",
  ]);
});

test("a dependency's macro is not ours of the same name", async () => {
  const code = "macro_rules! debug { () => {} }\nfn own() { debug!() }";
  const edges = await callsIn({
    "a.rs": code,
    "Cargo.toml": '[dependencies]\nlog = "0.4"',
    "b.rs": "fn f() { log::debug!() }",
    "c.rs": "use log::debug;\nfn g() { debug!() }",
  });
  expect(edges).toEqual(["own > debug"]);
});

test("Go follows packages across files, embedding, several results and interfaces", async () => {
  const edges = await callsIn({
    "go.mod": "module example.com/m\n",
    "db/db.go":
      "package db\ntype Conn struct { base }\ntype base struct{}\nfunc Open() (*Conn, error) { return nil, check() }",
    "db/more.go":
      "package db\nfunc check() error { return nil }\nfunc (b *base) Close() {}\ntype Closer interface { Close() }",
    "main.go": `package main
import ( "os"; store "example.com/m/db" )
func direct() { c, _ := store.Open(); defer c.Close() }
func dynamic(all []store.Closer) { for _, c := range all { c.Close() } }
func foreign(f *os.File) { f.Close() }`,
  });
  expect(edges).toEqual([
    "Open > check",
    "direct > Open",
    "direct > base::Close",
    "dynamic > Closer::Close",
    "dynamic ? base::Close",
  ]);
});

test("Java follows packages, static imports and inheritance, and tells overloads apart", async () => {
  const edges = await callsIn({
    "a/Base.java": `package a; public class Base {
      void put(int n) {}
      void put(String s) {}
      void put(Base b, int n) {}
      public static Base of() { return null; } }`,
    "a/Sub.java": 'package a; class Sub extends Base { void f() { put("x"); } void g() { put(this, 1); } }',
    "b/Use.java": `package b; import static a.Base.of; import a.*; import java.util.*;
      class Use { List<Base> all; Map<String, String> map;
        void h() { of(); for (var b : all) b.put(1); map.put("", ""); }
        void unsure(Base b) { b.put(map.size()); } }`,
  });
  expect(edges).toEqual([
    "Sub::f > Base::put@3",
    "Sub::g > Base::put@4",
    "Use::h > Base::of",
    "Use::h > Base::put@2",
    "Use::unsure ? Base::put@2",
    "Use::unsure ? Base::put@3",
  ]);
});

test("C prefers its own file, is sure of a unique name, and doubts a repeated one", async () => {
  const edges = await edgesOf({
    "a.c": `static void own(void) {}
      void unique(void);
      void f(void (*hidden)(void)) { own(); unique(); twice(); hidden(); }
      void (*table[])(void) = { unique };`,
    "b.c": "static void own(void) {}\nvoid unique(void) {}\nvoid twice(void) {}\nvoid hidden(void) {}",
    "c.c": "void twice(void) {}",
  });
  expect(edges).toEqual(["f > a.c::own", "f > b.c::unique", "f ? b.c::twice", "f ? c.c::twice", "table & b.c::unique"]);
});

test("what a C macro calls, and what a shell passes by name, is used", async () => {
  const edges = await edgesOf({
    "a.c": 'static void grow(int n) {}\nstatic void n(void) {}\n#define GROW(n) grow(n + sizeof "n()")\n',
    "a.sh": "cleanup() { :; }\ntrap cleanup EXIT\n",
  });
  expect(edges).toEqual(["<module> & cleanup", "GROW > grow"]);
});

test.each([
  [
    "a.cpp",
    "struct A { void own() {} static void make() {} void f(B b) { own(); b.far(); } };\nvoid g() { A::make(); }",
    "b.cpp",
    "struct B { void far() {} };",
  ],
  [
    "a.cs",
    "class A { void own() {} public static void make() {} void f(B b) { this.own(); b.far(); } }\nclass G { void g() { A.make(); } }",
    "b.cs",
    "class B { void far() {} }",
  ],
  [
    "a.rb",
    "class A\n def own; end\n def self.make; end\n def f(b)\n  own\n  b.far\n end\nend\ndef g\n A.make\nend",
    "b.rb",
    "class B\n def far; end\nend",
  ],
  [
    "a.php",
    "<?php class A { function own() {} static function make() {} function f($b) { $this->own(); $b->far(); } }\nfunction g() { A::make(); }",
    "b.php",
    "<?php class B { function far() {} }",
  ],
])(
  "in %s a call on the own or a named class is certain, and one on a variable possible",
  async (path, code, other, far) => {
    const edges = (await callsIn({ [path]: code, [other]: far })).map((edge) => edge.replace("G::", ""));
    expect(edges.sort()).toEqual(["A::f > A::own", "A::f ? B::far", "g > A::make"]);
  },
);

test("a shell script without an extension calls functions of its own and of other files", async () => {
  const edges = await callsIn({ run: '#!/bin/sh\nown() { echo "$(far x)"; }\nown\n', "lib.sh": "far() { :; }" });
  expect(edges).toEqual(["<module> > own", "own > far"]);
});

test("a name in one language is never a call into another", async () => {
  expect(await edgesOf({ "a.py": "def f(x): x.save()", "b.ts": "export class B { save() {} }" })).toEqual([]);
});

test("a bare name is a call in every Ruby file, whatever the file is called", async () => {
  expect(await edgesOf({ Rakefile: "def build; end\ndef release\n  build\nend\n" })).toEqual(["release > build"]);
});
