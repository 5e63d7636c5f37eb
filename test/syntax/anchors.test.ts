import { expect, test } from "bun:test";
import { anchorMatches, anchorOf, bareName, findUnits, unitAtLine } from "../../src/syntax/anchors.ts";
import { outline } from "./support.ts";

test.each([
  ["A::new", "new", true],
  ["A::new", "A.new", true],
  ["m::A::new", "A::new", true],
  ["B::new", "A::new", false],
  ["new", "A::new", false],
  ["BA::new", "A::new", false],
  ["A::renew", "new", false],
  ["A::new", "::new", false],
  ["new", "::new", true],
  ["Stack::push", "Stack<Vec<T>>::push()", true],
  ["List::Push", "(*List[T]).Push", true],
  ["Cart::total", "Cart#total", true],
  ["Store::#drop", "Store.#drop", true],
  ["Table::operator()", "operator()", true],
  ["api::reads a.json via f()", "api.reads a.json via f()", true],
  ["api::reads a.json", "json", false],
  ["A::new", "", false],
])("%j for the anchor %j matches: %p", (name, anchor, matches) => {
  expect(anchorMatches(name, anchor)).toBe(matches);
});

const { units } = await outline(
  "java",
  `class Pool {
  Pool() {}
  /** Adds one. */
  void add(int a) {
  }
  void add(long a) {}
  class Inner { class Pool {
    void add() {} } }
}
class Other { void run() {} }`,
);
const found = (anchor) => findUnits(units, anchor).map((unit) => anchorOf(unit, units));

test("a bare name finds every unit of that name, and a full name only its own", () => {
  expect(found("add")).toEqual(["Pool::add@4", "Pool::add@6", "Pool::Inner::Pool::add"]);
  expect(found("Pool.add")).toEqual(["Pool::add@4", "Pool::add@6"]);
  expect(found("Other::add")).toEqual([]);
});

test("a class's name does not mean its constructor", () => {
  expect(found("Pool")).toEqual(["Pool", "Pool::Inner::Pool"]);
  expect(found("Pool::Pool")).toEqual(["Pool::Pool"]);
});

test("a line picks among namesakes and never picks another name", () => {
  expect(found("add@6")).toEqual(["Pool::add@6"]);
  expect(found("Pool::add@5")).toEqual(["Pool::add@4"]);
  expect(found("add@2")).toEqual([]);
});

test("a line belongs to the innermost unit, doc comment included", () => {
  expect([1, 3, 5, 9, 11].map((line) => unitAtLine(units, line)?.name)).toEqual([
    "Pool",
    "Pool::add",
    "Pool::add",
    "Pool",
    undefined,
  ]);
});

test("a bare name drops every owner", () => {
  expect(["a::b::c", "c"].map(bareName)).toEqual(["c", "c"]);
});
