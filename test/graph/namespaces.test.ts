import { expect, test } from "bun:test";
import { Sandbox } from "../support/sandbox.ts";
import { callsIn, edgesOf } from "./support.ts";

test("C++ constructions call the constructor that takes their arguments, wherever it is defined", async () => {
  const edges = await callsIn({
    "g.hpp":
      "namespace n {\nclass Gauge {\npublic:\n  Gauge() {}\n  explicit Gauge(int v) {}\n};\nclass Dial {\npublic:\n  Dial(int a);\n};\n}",
    "g.cpp": "using namespace n;\nDial::Dial(int a) {}",
    "use.cpp": `using n::Gauge;
void heap() { new n::Gauge(1); }
void stack(int v) { Gauge g(v); }
void braces() { Gauge g{1}; }
void empty() { Gauge g; }
void factory() { std::make_unique<Gauge>(1); }
void temporary() { n::Dial(1); }
void none(const Gauge &other) { Gauge *p; Gauge copy(other); Gauge twin{other}; }
struct Meter : Gauge { Meter() : Gauge(1), dial(2) {} n::Dial dial; };`,
  });
  expect(edges.filter((edge) => /::(?:Gauge@\d|Dial)$/.test(edge) && !edge.endsWith("> n::Dial"))).toEqual([
    "Meter::Meter > Dial::Dial",
    "Meter::Meter > n::Gauge::Gauge@5",
    "Meter::Meter ? n::Dial::Dial",
    "braces > n::Gauge::Gauge@5",
    "empty > n::Gauge::Gauge@4",
    "factory > n::Gauge::Gauge@5",
    "heap > n::Gauge::Gauge@5",
    "stack > n::Gauge::Gauge@5",
    "temporary > Dial::Dial",
    "temporary ? n::Dial::Dial",
  ]);
});

test("C++ finds a name by its namespace, so a namesake in another is never certain", async () => {
  const edges = await callsIn({
    "a.cpp": "namespace a {\nvoid sort() {}\n}\nnamespace b {\nvoid swap() {}\n}",
    "use.cpp": `namespace a {\nvoid inside() { sort(); }\n}
namespace short_a = a;
void named() { short_a::sort(); }
void standard() { std::sort(); }
void foreign() { boost::sort(); swap(); }`,
  });
  expect(edges).toEqual(["a::inside > a::sort", "foreign ? a::sort", "foreign ? b::swap", "named > a::sort"]);
});

test("a declaration is no use of its own definition", async () => {
  const edges = await edgesOf({
    "a.cpp":
      "class A;\nclass A {\n  A();\n  ~A();\n  void f();\n  static int n;\n};\nA::A() {}\nA::~A() {}\nvoid A::f() {}\nint A::n = 0;\nvoid g();\nvoid g() {}",
    "b.c": "typedef struct s s;\nstruct s { int x; };\nstatic int h(void);\nstatic int h(void) { return 0; }",
    "c.cs": "partial class P {}\npartial class P {}",
  });
  expect(edges).toEqual([]);
});

test("a prototype in a header has the callers of its definition as possible ones", async () => {
  const edges = await callsIn({ "a.h": "void f(void);", "a.c": "void f(void) {}", "b.c": "void g(void) { f(); }" });
  expect(edges).toEqual(["g > a.c::f", "g ? a.h::f"]);
});

test("C# follows namespaces, usings, aliases and partial classes, and every form of construction", async () => {
  const edges = await callsIn({
    "Pump.cs":
      "namespace Plant.Parts;\npublic partial class Pump {\n  public Pump() : this(1) {}\n  static Pump() {}\n}",
    "More.cs": "namespace Plant.Parts { partial class Pump { public Pump(int v) {} public static void Test() {} } }",
    "Timer.cs":
      "namespace Plant.Clocks;\npublic class Timer { public Timer(int v) {} }\npublic class Box<T> { Box() {} }\npublic class Box {}",
    "Global.cs": "global using Plant.Parts;",
    "Use.cs": `using System.Threading;
using Clock = Plant.Clocks.Timer;
namespace App;
class U : Pump {
  U() : base(1) {}
  void Global() { new Pump(); Test(); }
  Pump Target() => new(1);
  void Alias() { new Clock(1); }
  void Generic() { new Plant.Clocks.Box<int>(); }
  void Foreign() { new Timer(1); }
}`,
  });
  expect(
    edges.filter((edge) => / \S+::(?:Pump(?:@\d)?|Test|Timer|Box)$/.test(edge) && !/cs::Pump$/.test(edge)),
  ).toEqual([
    "Pump::Pump@3 > Pump::Pump",
    "U::Alias > Timer::Timer",
    "U::Foreign ? Timer::Timer",
    "U::Generic > Box::Box",
    "U::Global > Pump::Pump@3",
    "U::Global > Pump::Test",
    "U::Target > Pump::Pump",
    "U::U > Pump::Pump",
  ]);
});

test("PHP follows namespaces and imports, and a dependency's namesake is not ours", async () => {
  const edges = await callsIn({
    "a.php": `<?php
namespace App\\Models;
class Booking { public function __construct() {} public function event() {} protected function save() {} }
class Str { public static function slug($s) {} }
function helper() {}`,
    "b.php": `<?php
namespace App\\Jobs;
use Illuminate\\Support\\Str;
use App\\Models\\{Booking as Base};
use function App\\Models\\helper;
class Job extends Base {
  function __construct() { parent::__construct(); }
  function foreign() { event("x"); Str::slug("a"); new Booking(); }
  function ours() { helper(); \\App\\Models\\Str::slug("a"); $this->save(); new static(); }
  function sorted($xs) { $twice = fn($x) => $x; $twice(1); usort($xs, [$this, 'byAge']); }
  private function byAge() {}
}`,
  });
  expect(edges).toEqual([
    "Job::__construct > Booking::__construct",
    "Job::foreign ? Str::slug",
    "Job::ours > Booking::save",
    "Job::ours > Job::__construct",
    "Job::ours > Str::slug",
    "Job::ours > helper",
    "Job::sorted > Job::sorted::twice",
    "Job::sorted ? Job::byAge",
  ]);
});

test("Ruby finds a constant in the modules around it, and `new` calls `initialize`", async () => {
  const edges = await callsIn({
    "a.rb":
      "module Shop\n  class Logger\n    def initialize; end\n    def self.open\n      new\n    end\n    def name; end\n  end\nend",
    "b.rb": `module Shop
  class Audit < Logger
    def initialize
      super
    end
  end
  class Plain < Logger; end
  def self.inherited_one = Plain.new
end
def outside
  Logger.new
  Shop::Logger.name
end
def any(type)
  type.new
end`,
  });
  expect(edges.filter((edge) => /(?:initialize|name)$/.test(edge))).toEqual([
    "Shop::Audit::initialize > Shop::Logger::initialize",
    "Shop::Logger::open > Shop::Logger::initialize",
    "Shop::inherited_one > Shop::Logger::initialize",
    "any ? Shop::Audit::initialize",
    "any ? Shop::Logger::initialize",
    "outside ? Shop::Logger::name",
  ]);
});

test.each([
  ["a.cpp", "struct A { virtual void step() {} void run() { step(); } };\nstruct B : A { void step() {} };"],
  [
    "a.cs",
    "class A { protected virtual void step() {} void run() { step(); } }\nclass B : A { protected override void step() {} }",
  ],
  [
    "a.php",
    "<?php class A { function step() {} function run() { $this->step(); } }\nclass B extends A { function step() {} }",
  ],
  ["a.rb", "class A\n def step; end\n def run\n  step\n end\nend\nclass B < A\n def step; end\nend"],
])("in %s a call of a method may reach its override", async (path, code) => {
  expect(await callsIn({ [path]: code })).toEqual(["A::run > A::step", "A::run ? B::step"]);
});

test("a test is not unused, and sees the members of its fixture", async () => {
  const files = {
    "a.cc": "struct Fixture { void fill() {} };\nTEST_F(Fixture, Fills) { fill(); }",
    "a_spec.rb": 'describe Kiln do\n  it "fires" do\n  end\nend\n',
  };
  expect(await callsIn(files)).toEqual(["Fixture::Fills > Fixture::fill"]);
  expect(Sandbox.repo(files).json("unused").nodes).toEqual([]);
});

test("check finds each construction that lacks a new required argument", () => {
  const files = (more) => ({
    "g.hpp": `class Gauge {\npublic:\n  explicit Gauge(int v${more && ", int w"}) {}\n};\n`,
    "a.php": `<?php\nclass Mailer { public function __construct($h${more && ", $p"}) {} }\n`,
    "P.cs": `public class Pump { public Pump(int v${more && ", int w"}) {} }\n`,
    "k.rb": `class Kiln\n  def initialize(v${more && ", w"}); end\nend\n`,
  });
  const repo = Sandbox.repo({
    ...files(""),
    "use.cpp": "void make() { auto *g = new Gauge(1); }\n",
    "b.php": "<?php\nclass Other { function __construct($a) {} }\nfunction make() { return new Mailer(1); }\n",
    "U.cs": "public class U { public object Make() { return new Pump(1); } }\n",
    "u.rb": "def make\n  Kiln.new(1)\nend\n",
  });
  repo.write(files("more"));
  expect(repo.json("check").findings.map(({ kind }) => kind)).toEqual(Array(4).fill("callers"));
});
