import { expect, test } from "bun:test";
import { listing, outline } from "../syntax/support.ts";
import { callsIn, edgesOf } from "./support.ts";

test("Kotlin's units", async () => {
  const code = `package a
typealias Id = Int
const val LIMIT = 1
private fun String.shout() = this
@Target(FUNCTION)
annotation class Marker
@Named(Marker::class)
class Pool
// Only for tests.
internal constructor(val size: Int, seed: Int) {
  constructor() : this(1, 2)
  private var open = false
  val isEmpty get() = size == 0
  fun \`take one\`() {
    val local = 1
    open = true
    when (local) {
      is Int if local > 0 -> $$"$a"
    }
  }
  companion object {
    fun of() = object : Runnable {
      override fun run() {}
    }
  }
}
enum class Mode { FAST }
@Module
@InstallIn(Pool::class)
interface Provider {
  val pool: Pool
}
context(pool: Pool)
fun drain() {}
`;
  expect(await listing("kt", code)).toEqual([
    "+type Id",
    "+constant LIMIT",
    "function shout",
    "+interface Marker",
    "+class Pool",
    "+field Pool::size",
    "+method Pool::Pool",
    "field Pool::open",
    "+method Pool::isEmpty",
    "+method Pool::take one",
    "+method Pool::of",
    "method Pool::of::Runnable::run",
    "+enum Mode",
    "+constant Mode::FAST",
    "+interface Provider",
    "+field Provider::pool",
    "+function drain",
  ]);
  expect((await outline("kt", code)).units[3]).toMatchObject({
    signature: "annotation class Marker",
    lines: { start: 5, end: 6 },
  });
});

test("a Kotlin fingerprint ignores layout, and counts what is hidden from the parser", async () => {
  const hash = async (code) => (await outline("kt", code)).units[0].fingerprint;
  const before = await hash("fun f() { g<A>(1); h() }");
  expect(await hash("fun f() {\n  // Why.\n  g<A>(\n    1,\n  )\n  h()\n}\n")).toBe(before);
  expect(await hash("fun f() { g<B>(1); h() }")).not.toBe(before);
});

test("Java calls Kotlin's accessors, companions, objects, top-level functions and extensions", async () => {
  const edges = await callsIn({
    "pool.kt": `package lib
class Pool(var size: Int, val isOpen: Boolean = true) {
  fun take(wait: Int = 0) {}
  companion object {
    @JvmStatic fun create() = Pool(1)
    fun shared() = create()
  }
}
object Registry {
  fun clear() {}
}
fun reset() {}
fun Pool.drain(limit: Int) {}
`,
    "text.kt": '@file:JvmName("Text")\npackage lib\n@JvmName("loud") fun String.shout() = this\n',
    "App.java": `package app; import lib.*;
class App {
  void get(Pool p) { p.getSize(); p.isOpen(); }
  void set(Pool p) { p.setSize(1); }
  void make() { Pool.create().take(1); Pool.Companion.shared(); Registry.INSTANCE.clear(); }
  void top(Pool p) { PoolKt.reset(); PoolKt.drain(p, 1); Text.loud("a"); }
}`,
  });
  expect(edges).toEqual([
    "App::get > Pool::isOpen",
    "App::get > Pool::size",
    "App::make > Pool::create",
    "App::make > Pool::shared",
    "App::make > Pool::take",
    "App::make > Registry::clear",
    "App::set > Pool::size",
    "App::top > drain",
    "App::top > reset",
    "App::top > shout",
    "Pool::create > Pool",
    "Pool::shared > Pool::create",
  ]);
});

test("Kotlin uses Java's getters and setters as properties, its statics, and its methods by overriding them", async () => {
  const edges = await edgesOf({
    "User.java": `package lib;
public class User {
  private String name;
  public User(int id) {}
  public String getName() { return ""; }
  public void setName(String value) {}
  public boolean isAdmin() { return true; }
  public static User find() { return null; }
  public void save() {}
}`,
    "app.kt": `package app
import lib.User as Person
fun read() = Person.find().name
fun write(p: Person?) { if (p!!.isAdmin) p.name = "" }
fun unknown() = load().name
class Guest : Person(0) {
  override fun save() {}
}
fun store(p: Person) = p.save()
`,
  });
  expect(edges.filter((edge) => !/User$/.test(edge) || edge.includes("::User"))).toEqual([
    "Guest > User::User",
    "read & User::getName",
    "read > User::find",
    "store > User::save",
    "store ? Guest::save",
    "unknown ? User::getName",
    "unknown ? User::name",
    "write & User::isAdmin",
    "write & User::setName",
  ]);
});

test("an extension is chosen by its receiver, after members, and only where it is visible", async () => {
  const edges = await callsIn({
    "a.kt": `package a
class Box {
  fun open() {}
}
class Bag
fun Box.seal() {}
fun String.trim() {}
`,
    "b.kt": "package a\nfun Bag.seal() {}\n",
    "use.kt": `package use
import a.Box
import a.seal
fun typed(box: Box) = box.seal()
fun untyped() = load().seal()
fun notImported(text: String) = text.trim()
fun Box.both() { open(); seal() }
`,
  });
  expect(edges).toEqual([
    "both > Box::open",
    "both > a.kt::seal",
    "typed > a.kt::seal",
    "untyped ? a.kt::seal",
    "untyped ? b.kt::seal",
  ]);
});

test("lambdas have the receivers and parameters that their callees give them", async () => {
  const edges = await callsIn({
    "a.kt": `class Row {
  fun add() {}
}
class Table(rows: List<Row>) {
  fun add() {}
  fun own() = run { add() }
  fun applied() = Row().apply { add() }
  fun built() = row { add() }
  fun each(rows: List<Row>) = rows.filter { true }.forEach { it.add() }
  fun cast(e: Exception) { if (e is Row) e.add() }
  fun generic() = !wrap<Row>(1).add()
  fun shadowed(add: () -> Unit) = add()
}
fun row(id: Int = 0, fill: Row.() -> Unit) {}
fun <T> wrap(n: Int): T = TODO()
`,
  });
  expect(edges).toEqual([
    "Table::applied > Row",
    "Table::applied > Row::add",
    "Table::built > Row::add",
    "Table::built > row",
    "Table::cast > Row::add",
    "Table::each > Row::add",
    "Table::generic > Row::add",
    "Table::generic > wrap",
    "Table::own > Table::add",
  ]);
});

test("a property is used by a string template or a reference, and is not hidden by a constructor's parameter", async () => {
  const edges = await edgesOf({
    "a.kt": `class A(size: Int) {
  private val size = size
  private fun step() {}
  fun show() = "$size items"
  fun each() = listOf(1).map(::step)
}
`,
  });
  expect(edges).toEqual(["A::each & A::step", "A::show & A::size"]);
});

test("a class is not mistaken for the property that is named after it, and may be imported from its own file", async () => {
  const edges = await edgesOf({
    "a.kt": `package a
import a.Outer.Inner
private class Outer {
  class Inner
}
class Clock
class Timer {
  val clock = Clock()
  fun make() = Inner()
  fun widths() = listOf("").map(String::width)
}
private val String.width get() = 1
`,
  });
  expect(edges).toEqual(["Timer::clock > Clock", "Timer::make > Outer::Inner", "Timer::widths & width"]);
});
