import { expect, test } from "bun:test";
import { listing } from "./support.ts";

test("TypeScript names classes, types and functions however they are bound", async () => {
  const source = `
export function parse(a: string): A;
export function parse(a: number): B;
export function parse(a: unknown) {
  const local = 1;
  const inner = () => local;
}
export abstract class Store<T> {
  #items: T[] = [];
  @logged handle = () => {};
  constructor(options: { size: number }) {}
  get size() { return 0; }
  private drop() {}
  abstract load(): void;
}
interface Reader { path: string; read(): string; read(size: number): string }
type Point = { x: number };
enum Color { Red }
namespace Geo.Flat { export const ORIGIN = 0; }
const Panel = memo(forwardRef((props) => null));
const doubled = [1].map((n) => n * 2);
export const api = { get() {}, nested: { put: () => {} }, limit: 3 } as const;
export { Panel };
export default function () {}`;
  expect(await listing("ts", source)).toEqual([
    "+function parse",
    "function parse::inner",
    "+class Store",
    "field Store::#items",
    "+method Store::handle",
    "+method Store::constructor",
    "+method Store::size",
    "method Store::drop",
    "+method Store::load",
    "interface Reader",
    "field Reader::path",
    "method Reader::read",
    "type Point",
    "field Point::x",
    "enum Color",
    "module Geo::Flat",
    "constant Geo::Flat::ORIGIN",
    "+function Panel",
    "constant doubled",
    "+constant api",
    "+method api::get",
    "+method api::nested::put",
    "+function default",
  ]);
});

test("TypeScript that the grammar predates is still read", async () => {
  const source = `
export type * from "./types";
export interface Box<in out T> { value: T }
interface Get {
  <K>(key: K): Values[K]
  <K>(key: K, fallback: K): K
}
function after() {}`;
  expect(await listing("ts", source)).toEqual([
    "+interface Box",
    "+field Box::value",
    "interface Get",
    "function after",
  ]);
});

test("TSX components are functions", async () => {
  const source = `
export const App = <T,>({ a }: Props<T>) => <p>{a}</p>;`;
  expect(await listing("tsx", source)).toEqual(["+function App"]);
});

test("JavaScript names CommonJS exports, prototypes and tests", async () => {
  const source = `
const fs = require("fs");
function Queue() { this.peek = () => 1; }
Queue.prototype.push = function () {};
module.exports.drain = async () => {};
exports.LIMIT = 3;
describe("Queue v1.0", () => {
  it.each([1])("keeps order", () => { const queue = new Queue(); });
  context.on("close", () => {});
});`;
  expect(await listing("js", source)).toEqual([
    "function Queue",
    "function Queue::peek",
    "method Queue::push",
    "+function drain",
    "+constant LIMIT",
    "function Queue v1.0",
    "function Queue v1.0::keeps order",
  ]);
});

test("Python folds overloads and nests functions", async () => {
  const source = `
LIMIT = 3
class Cache(Base):
    size: int = 0
    @t.overload
    def get(self, key: int): ...
    def get(self, key):
        found = 1
        def _miss(): pass
    def _evict(self): pass
square = lambda x: x * x
type Pair[T] = tuple[T, T]
if __name__ == "__main__":
    cache = Cache()`;
  expect(await listing("py", source)).toEqual([
    "+constant LIMIT",
    "+class Cache",
    "+field Cache::size",
    "+method Cache::get",
    "function Cache::get::_miss",
    "method Cache::_evict",
    "+function square",
    "+type Pair",
  ]);
});

test("Rust names methods by the implementing type", async () => {
  const source = `
pub struct Stack<T> { pub items: Vec<T> }
impl<T> Stack<T> { pub fn new() -> Self { fn helper() {} } pub(crate) fn len(&self) {} }
impl<'a, T> IntoIterator for &'a inner::Stack<T> { type Item = T; fn into_iter(self) {} }
pub trait Shape { fn area(&self) -> f64; }
enum Kind { A { size: u8 } }
#[macro_export]
macro_rules! stack { () => {}; }
mod elsewhere;
mod tests { #[test] fn works() {} }`;
  expect(await listing("rs", source)).toEqual([
    "+struct Stack",
    "+field Stack::items",
    "+method Stack::new",
    "function Stack::new::helper",
    "method Stack::len",
    "+type Stack::Item",
    "+method Stack::into_iter",
    "+trait Shape",
    "+method Shape::area",
    "enum Kind",
    "+function stack",
    "module tests",
    "function tests::works",
  ]);
});

test("Go names methods by their receiver", async () => {
  const source = `
package p
const ( A, b = 1, 2 )
type List[T any] struct { Head, tail *T }
type Sizer interface { Size() int }
func (l *List[T]) Push(v T) { n := 1; grow := func() {} }
func TestPush(t *testing.T) { t.Run("when full", func(t *testing.T) {}) }`;
  expect(await listing("go", source)).toEqual([
    "+constant A",
    "constant b",
    "+struct List",
    "+field List::Head",
    "field List::tail",
    "+interface Sizer",
    "+method Sizer::Size",
    "+method List::Push",
    "function List::Push::grow",
    "+function TestPush",
    "function TestPush::when full",
  ]);
});

test("Java keeps overloads apart and names anonymous classes by their type", async () => {
  const source = `
public class Pool<T> {
  public static final int MAX = 1;
  private int used, free;
  public Pool() {}
  public void add(T a) {}
  void add(T a, int n) { run(new Runnable() { public void run() {} }); }
  public enum Mode { FAST { int cost() { return 1; } }; int cost() { return 0; } }
  interface Listener { void changed(); }
  record Entry(int id) {}
}`;
  expect(await listing("java", source)).toEqual([
    "+class Pool",
    "+constant Pool::MAX",
    "field Pool::used",
    "field Pool::free",
    "+method Pool::Pool",
    "+method Pool::add",
    "method Pool::add",
    "method Pool::add::Runnable::run",
    "+enum Pool::Mode",
    "+constant Pool::Mode::FAST",
    "method Pool::Mode::FAST::cost",
    "method Pool::Mode::cost",
    "interface Pool::Listener",
    "method Pool::Listener::changed",
    "class Pool::Entry",
  ]);
});

test("C reads past attribute macros, loop macros and conditionals", async () => {
  const source = `
#define LIMIT 3
#define MAX(a, b) /* larger */ ((a) > (b) ? (a) : (b))
typedef struct { int x; union { int i; } as; } point;
static int (*hook)(int);
struct entry { int key; } table[4];
static int walk(struct list *list);
void NORETURN die(const char *why UNUSED) {}
static int walk(struct list *list) {
  for_each_item(item, list) {
#ifdef FAST
    if (fast(item)) {
#else
    if (slow(item)) {
#endif
      use(va_arg(ap, char *));
    }
  }
}
char **names(void) {}`;
  expect(await listing("c", source)).toEqual([
    "+constant LIMIT",
    "+function MAX",
    "+struct point",
    "+field point::x",
    "+field point::as",
    "+field point::as::i",
    "constant hook",
    "+constant table",
    "+struct entry",
    "+field entry::key",
    "+function die",
    "function walk",
    "+function names",
  ]);
});

test("C++ pairs prototypes with their out-of-line definitions", async () => {
  const source = `
namespace db {
class DB_EXPORT Table final : public Base {
 public:
  Table();
  int get(int key) const;
  int get(const char* key) const;
  bool operator == (const Table&) const { return true; }
 private:
  void grow() REQUIRES(mutex_);
  int size_ GUARDED_BY(mutex_);
};
int Table::get(int k) const { return k; }
void Table::grow() {}
template <typename T> T& Box<T>::open() { auto peek = [] {}; }
}
TEST(TableTest, Grows) {}`;
  expect(await listing("cpp", source)).toEqual([
    "+module db",
    "+class db::Table",
    "+method db::Table::Table",
    "+method db::Table::get",
    "+method db::Table::operator==",
    "field db::Table::size_",
    "+method db::Table::get",
    "method db::Table::grow",
    "+method db::Box::open",
    "function db::Box::open::peek",
    "function TableTest::Grows",
  ]);
});

test("C# leaves namespaces out of names", async () => {
  const source = `
namespace App.Core;
public class Cart<T> : IDisposable
#if ASYNC
  , IAsyncDisposable
#endif
{
  const int Max = 3;
  public int Count { get; set; }
  public int Total => Count * 2;
  public Cart() {}
  public T this[int i] => default;
  public static Cart<T> operator +(Cart<T> a, T b) => a;
  void IDisposable.Dispose() { void Flush() {} }
}
public record struct Price(int Cents);`;
  expect(await listing("cs", source)).toEqual([
    "+class Cart",
    "constant Cart::Max",
    "+field Cart::Count",
    "+method Cart::Total",
    "+method Cart::Cart",
    "+method Cart::this",
    "+method Cart::operator+",
    "+method Cart::Dispose",
    "function Cart::Dispose::Flush",
    "+struct Price",
  ]);
});

test("Ruby follows visibility labels and names examples", async () => {
  const source = `
module Shop
  class Cart < Base
    MAX = 3
    attr_reader :items
    def self.build; end
    class << self
      def empty; end
    end
    private
    def total; end
  end
end
describe Cart do
  it "adds up" do
  end
end`;
  expect(await listing("rb", source)).toEqual([
    "+module Shop",
    "+class Shop::Cart",
    "+constant Shop::Cart::MAX",
    "+field Shop::Cart::items",
    "+method Shop::Cart::build",
    "+method Shop::Cart::empty",
    "method Shop::Cart::total",
    "function Cart",
    "function Cart::adds up",
  ]);
});

test("PHP names members without their sigil", async () => {
  const source = `
<?php
namespace App;
trait Counts { private int $count = 0; }
final class Cart { const MAX = 3; #[Pure] public function total(): int { $sum = fn() => 1; } }
enum Suit { case Hearts; }
function helper() {}`;
  expect(await listing("php", source)).toEqual([
    "+trait Counts",
    "field Counts::count",
    "+class Cart",
    "+constant Cart::MAX",
    "+method Cart::total",
    "function Cart::total::sum",
    "+enum Suit",
    "+constant Suit::Hearts",
    "+function helper",
  ]);
});

test("Bash has functions and top-level constants", async () => {
  const source = `
readonly limit=3
ROOT=/srv
count=0
function deploy { local TARGET=1; }
_cleanup() { :; }`;
  expect(await listing("sh", source)).toEqual([
    "+constant limit",
    "+constant ROOT",
    "+function deploy",
    "function _cleanup",
  ]);
});
