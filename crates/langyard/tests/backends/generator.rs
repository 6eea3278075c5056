//! Writes random programs in CLS that are well formed and end. Many of their statements fail, and
//! each catches and prints its own error.

use fastrand::Rng;

const PRELUDE: &str = r#"
import "math"; import "json"; import "async" as tasks;
enum Suit { Hearts, Clubs }
structure Size { w: int, h: float = 2 }
class Base {
    static var made = 0;
    protected var guarded = [1]; private var secret = "s"; readonly var fixed = 1; var x = 1; var items = [];
    function main(x = 7) { me.x = x; Base.made++; }
    function get(other) { return [me.x, other, me.secret]; }
    async function later(it) { await tasks.delay(0); return [me.x, it]; }
}
class Heir extends Base {
    var y: float = {a: [0.5]};
    function get(other) { return super.get([other, me.guarded]); }
}
async function slow(it, rounds = 1) { var kept = [it]; while (rounds-- > 0) { await tasks.delay(0); print("turn", kept); } return kept; }
"#;

const MAGIC: &str = r#"
class Magic {
    var x = [3]; var left = 2;
    function __add(other) { return [me.x, other]; } function __mul(other) { return "m" + str(other); }
    function __rsub(other) { return [other]; }
    function __neg() { return [-1]; } function __not() { return "not"; } function __bool() { return me.left; }
    function __equals(other) { return [other] == [1]; } function __compare(other) { return len([other]) - 2; }
    function __len() { return 1.5; } function __int() { return "i"; } function __toString() { return "magic${me.x}"; }
    function __get(index) { return [index]; } function __set(index, it) { me.x = [index]; } function __call(it) { return {it: it}; }
    function __contains(it) { return [it]; } function __iter() { me.left = 2; return me; }
    function __next() { if (me.left > 0) { return [me.left--]; } return null; }
}
"#;

/// `N` is a number, `S` a string, `L` a list, `R` a record or an object, `E` any expression, `V` a
/// variable, `F` a function and `B` a block.
const NUMBERS: &str = "0 ¦ 1 ¦ 2 ¦ -1 ¦ 7 ¦ 0.5 ¦ -2.5 ¦ 3.0 ¦ 1e300 ¦ 9007199254740993 ¦ 9223372036854775807 ¦ n ¦ n ¦ z ¦ z ¦ @V \
    ¦ (@N + @N) ¦ (@N - @N) ¦ (@N * @N) ¦ (@N / @N) ¦ (@N % @N) ¦ (@N / 7) ¦ (@N % 1000003) ¦ (@N % 2) ¦ 2147483647 ¦ (@N ** 2) ¦ (2 ** @N) ¦ (@N << @N) ¦ (@N ^ @N) ¦ (- @N) ¦ (~@N) \
    ¦ n++ ¦ (--z) ¦ (n += @N) ¦ len(@L) ¦ int(@N) ¦ float(@N) ¦ (@N).abs() ¦ math.sqrt(@N) ¦ math.floor(@N) ¦ math.round(@N) \
    ¦ math.abs(@N) ¦ math.min(@N, @N) ¦ math.max(@N, @N) ¦ math.clamp(@N, @N, @N) ¦ math.max(@N, @N, @N) ¦ math.round(@N, @N) ¦ math.wrappingMul(@N, @N) ¦ (@N >> @N) ¦ (@R.y = @N) ¦ @S.length ¦ @S.indexOf(@S) \
    ¦ @S.lastIndexOf(@S) ¦ int(@S) ¦ float(@S) ¦ @L.indexOf(@E) ¦ @F(@N, @N) ¦ Base.made";
const STRINGS: &str = r#""" ¦ "a" ¦ "x" ¦ "-12" ¦ "1.5e3" ¦ " é🙂ß\t" ¦ "a,b\r\n\"a\",\n" ¦ s ¦ s ¦ (@S + @S) ¦ "<${@E}|$n>" ¦ str(@E) ¦ type(@E)
    ¦ @S.upper() ¦ @S.lower() ¦ @S.trim() ¦ @S.slice(@N) ¦ @S.slice(1, -1) ¦ @S.replace(@S, "é") ¦ @S.repeat(9).slice(0, 200) ¦ @S[1]
    ¦ @S.padStart(7, @S) ¦ @S.padEnd(5) ¦ @L.join(@S) ¦ json.stringify(@E) ¦ (@N).toFixed(2)"#;
const LISTS: &str = "[] ¦ [3, 1, 2] ¦ l ¦ l ¦ [@E] ¦ [@E, @E, @N] ¦ (@E, @S) ¦ @L.push(@E) ¦ @L.unshift(@E) ¦ @L.slice(1) ¦ @L.concat(@L).slice(0, 9) \
    ¦ @L.reverse() ¦ [@N, @N, @N].sort() ¦ @L.sort((a, b) -> len(str(a)) - len(str(b))) ¦ @L.map((it) -> [it, @E]) ¦ @L.filter(@F) \
    ¦ @S.split(@S) ¦ @S.lines() ¦ @R.keys() ¦ @R.entries() ¦ math.range(-1, 3) ¦ (await tasks.all([slow(@E, 2), @E, slow(@E), Base().later(@E)]))";
const RECORDS: &str = "({}) ¦ r ¦ r ¦ o ¦ o ¦ ({x: @E, a: @N}) ¦ ({y: @F, x: @L, y: @S}) ¦ Base(@E) ¦ Heir() ¦ Size(@N) ¦ Size(@E, @E) \
    ¦ json.parse(json.stringify(@R)) ¦ (<p a={@E} b>t {@E}</p>)";
const OTHERS: &str = "null ¦ true ¦ false ¦ Suit.Clubs ¦ Suit ¦ @V ¦ @V ¦ @V ¦ @N ¦ @N ¦ @N ¦ @S ¦ @S ¦ @L ¦ @L ¦ @R ¦ @R ¦ @F ¦ (@E + @E) ¦ (@E * @E) ¦ (- @E) ¦ (!@E) \
    ¦ (@E == @E) ¦ (@N == @N) ¦ (@E != null) ¦ (@N < @N) ¦ (@N >= @N) ¦ (@S <= @S) ¦ (@E > @E) ¦ (@E && @E) ¦ (@E || @E) ¦ (@E in @E) ¦ (@S in @R) \
    ¦ (@E is Int) ¦ (@R is Base) ¦ (@E is Suit) ¦ (if (@E) then (@E) else (@E)) ¦ @L[0] ¦ @L[@N] ¦ @R[@S] ¦ @V[@E] ¦ @R.x ¦ @R.y ¦ @R.secret ¦ @R.get \
    ¦ @R.get(@E) ¦ @R.y(@E) ¦ @R.remove(@S) ¦ @L.pop() ¦ @L.shift() ¦ @L.find(@F) ¦ @L.reduce(@F) ¦ @F() ¦ @F(@E) ¦ @F(@E, @E, @E) ¦ @V(@E) ¦ len(@E) ¦ int(@E) \
    ¦ (@V = @E) ¦ @V++ ¦ (@V += @E) ¦ (@R.x = @E) ¦ @R.x++ ¦ (await slow(@E)) ¦ (await tasks.race([slow(@E, 2), slow(@E)])) ¦ m";
const STATEMENTS: &str = "print(@E); ¦ print(@E, @N); ¦ print(@N); ¦ print(@S); ¦ print(@L, @R); ¦ @V = @E; ¦ n = @N; ¦ z = z * 0.5 + @N; ¦ s = @S.slice(0, 120); ¦ s += \"-\"; \
    ¦ l = @L; ¦ r[@S] = @E; ¦ @R.x = @E; ¦ @R.y += @N; ¦ @R.get = @F; ¦ @R.fixed = 2; ¦ @L[0] = @E; ¦ l[@N] += @N; ¦ var v = @E; if (true) @B ¦ const c = @E; print(c); \
    ¦ if (@E) @B ¦ if (@N > 0) @B else @B ¦ for (var i = 0; i < 3; i++) { n += i; if (@E) { continue; } if (i > 0) @B if (@E) { break; } } \
    ¦ for each v and i in (@E) { print(i); l = [() -> v]; if (len(str(v)) > 9) { break; } } ¦ for each v in ([@E, @N]) @B \
    ¦ switch (@E) { case (@N) @B case (@E) @B default @B } ¦ try { print(@E); throw(@E); } catch (e) { print(e); } finally @B \
    ¦ for each w in ([1, 2]) { try { if (@E) { continue; } if (@E) { break; } } finally { print(@E); } } ¦ with v in (@E) @B \
    ¦ namespace Space { var a = @E; private var b = 1; } print(Space); ¦ for each k in (math.range(0, 20)) { r[\"k$k\"] = [k]; r.remove(\"k${k / 3}\"); }";
const RETURNS: &str = "return @E; ¦ return @N; ¦ if (@E) { return @N; } ¦ try { return @E; } finally @B ¦ return () -> { v = [@E]; return n++; };";

struct Writer {
    random: Rng,
    /// Only earlier ones are called, so nothing recurses.
    functions: usize,
    is_in_function: bool,
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), functions: 0, is_in_function: true };
    // Without magic methods, the compiler knows more.
    let magic = if seed.is_multiple_of(2) {
        format!("{MAGIC}var m = Magic();")
    } else {
        "var m = [2];".to_owned()
    };
    let mut text = format!(
        "{PRELUDE}{magic}\nvar n = 3; var z: float = 1.5; var s = \"ab\"; var l = [1, 2]; var r = {{x: 1}}; var o = Heir(2); var u = 1; var v = 2;\n"
    );
    for index in 0..3 {
        let head = ["u: float, v", "n, z: float = n", "v = [n], u = 2"][writer.random.usize(..3)];
        let own = if head.starts_with('n') { "" } else { "var n = 1; var z = 0.5; var l = [u];" };
        text += &format!("function f{index}({head}) {{ {own} {} }}\n", writer.statements(3, 2));
        writer.functions += 1;
    }
    writer.is_in_function = false;
    text + &writer.statements(20, 3) + &writer.fill("print(@E, @N, @R.x);", 2)
}

impl Writer {
    fn statements(&mut self, count: usize, depth: usize) -> String {
        let mut one = |_| {
            let forms =
                if self.is_in_function && self.random.u8(..4) == 0 { RETURNS } else { STATEMENTS };
            format!("try {{ {} }} catch (e) {{ print(\"!\", e); }}\n", self.one_of(forms, depth))
        };
        (0..count).map(&mut one).collect()
    }

    fn one_of(&mut self, forms: &str, depth: usize) -> String {
        let forms: Vec<&str> =
            forms.split('¦').map(str::trim).filter(|it| depth > 0 || !it.contains('@')).collect();
        let form = forms[self.random.usize(..forms.len())];
        self.fill(form, depth.saturating_sub(1))
    }

    fn fill(&mut self, form: &str, depth: usize) -> String {
        let mut parts = form.split('@');
        let first = parts.next().unwrap().to_owned();
        parts.fold(first, |text, part| {
            let depth = if self.random.u8(..3) == 0 { 0 } else { depth };
            let filled = match &part[..1] {
                "N" => self.one_of(NUMBERS, depth),
                "S" => self.one_of(STRINGS, depth),
                "L" => self.one_of(LISTS, depth),
                "R" => self.one_of(RECORDS, depth),
                "V" => self.one_of("u ¦ v ¦ v ¦ m", 0),
                "F" if self.functions > 0 && self.random.bool() => {
                    format!("f{}", self.random.usize(..self.functions))
                }
                "F" => self.one_of("((a, b) -> [a, b]) ¦ ((a) -> a) ¦ str ¦ ((a = n) -> a + z)", 0),
                "B" => format!("{{ {} }}", self.statements(usize::from(depth > 0), depth)),
                _ => self.one_of(OTHERS, depth),
            };
            text + &filled + &part[1..]
        })
    }
}
