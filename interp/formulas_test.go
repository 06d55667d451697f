package interp_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"
)

// These tests are of the functions that the planner calls less often than they are written, or not at all.

// numbersPrelude saves rows of every pair of awkward numbers.
const numbersPrelude = `
type Cents int64
type Row struct {
	A, B  int
	C     Cents
	X, Y  float64
	Small int32
	S     string
}
type Sums struct { N int; X, Y float64 }
func (r Row) Net() float64 { return r.X * (1 - r.Y) }
func as[To, From int | float64](x From) To { return To(x) }
rate, step := 0.1, 7
func() {
	ints := []int{0, 1, -1, 7, math.MaxInt, math.MinInt, 1<<53 + 1}
	floats := []float64{0, math.Copysign(0, -1), 0.1, -2.5, 1e300, 5e-324, math.Inf(1), math.NaN()}
	var rows []Row
	for i := range len(ints) * len(ints) * 2 {
		x, y := floats[i%len(floats)], floats[i/len(floats)%len(floats)]
		rows = append(rows, Row{ints[i%7], ints[i/7%7], Cents(i), x, y, int32(i) << 24, fmt.Sprint(i % 5)})
	}
	sc.Parallelize(rows, 2).SaveAsParquet(dir, "mode=overwrite")
}()
rows := sc.ParquetFile[Row](dir)
`

// randomNumber writes an int or a float64 expression of a Row.
func randomNumber(random *rand.Rand, isFloat bool, depth int) string {
	leaves := []string{"r.A", "r.B", "int(r.C)", "step", "int(r.Small)", "int(r.Y)"}
	forms := []string{"(%s + %s)", "(%s - %s)", "(%s * %s)", "min(%s, %s)", "max(%s, %s)", "(%s / -1 + %s %% 3)"}
	if isFloat {
		leaves = []string{"r.X", "r.Y", "rate", "float64(r.A)", "max(r.X, 1)", "r.Net()", "as[float64](as[int](r.X / 1e290))"}
		forms[len(forms)-1] = "(%s / %s)"
	}
	if depth == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	if random.IntN(8) == 0 {
		return "-(" + randomNumber(random, isFloat, depth-1) + ")"
	}
	return fmt.Sprintf(forms[random.IntN(len(forms))],
		randomNumber(random, isFloat, random.IntN(depth)), randomNumber(random, isFloat, random.IntN(depth)))
}

// sameWithoutPlanner runs a prelude and some programs with the planner on and off, and compares what they print.
func sameWithoutPlanner(t *testing.T, prelude string, programs []string) {
	t.Helper()
	prelude = fmt.Sprintf("dir := %q\n%s", t.TempDir()+"/rows", prelude)
	run := func(setting string) (outputs []string) {
		sh := newShell(t, setting, "ferro.tier=interpreted")
		if output := sh.enter(prelude); strings.Contains(output, "error") {
			t.Fatal(output)
		}
		for _, program := range programs {
			outputs = append(outputs, sh.enter(program))
		}
		return outputs
	}
	plain, planned := run("ferro.planner.enabled=false"), run("ferro.planner.joinFilterThreshold=0")
	for i, program := range programs {
		if plain[i] != planned[i] || strings.Contains(plain[i], "error") {
			t.Errorf("%s\nwithout the planner:\n%.2000s\nwith it:\n%.2000s", program, plain[i], planned[i])
		}
	}
}

func TestFormulasGiveWhatTheirFunctionsWould(t *testing.T) {
	jobs := []string{
		`Map(r => <int>).Collect()`, `Map(r => <float>).Collect()`, `Map(r => KV(r.S, Sums{1, <float>, r.Y})).Collect()`,
		`KeyBy(r => <int>).MapValues(r => <float>).Collect()`, `Map(r => any(<int>)).Collect()`,
		`Map(r => KV(r.C+1, Sums{N: <int>})).Collect()`, `Map(r => { x := <float>; return KV(x, x*x) }).Collect()`,
		`Map(r => { x := <int>; if r.A > 0 { x = 1 }; return x }).Collect()`,
		`Map(r => KV(r.A, <float>)).Filter((a, x) => a != 7 && x >= rate).Collect()`,
		`Map(r => KV(r.Small, <float>)).Map((_, x) => x < 1).Collect()`,
		`Map(r => KV(r.C%40, <float>)).ReduceByKey((a, b) => a + b).Collect()`,
		`Map(r => KV(r.C%40, <float>)).ReduceByKey((a, b) => b - a).Collect()`,
		`Map(r => KV(r.C%40, Sums{<int>, r.X, r.Y})).ReduceByKey((a, b) => Sums{a.N + b.N, min(a.X, b.X), a.Y}).Collect()`,
		`Map(r => KV(r.C%40, Sums{<int>, r.X, r.Y})).ReduceByKey((a, b) => Sums{a.N + 1, a.X + a.Y, a.Y + b.Y}).Collect()`,
		`Map(r => KV(r.C%40, Sums{<int>, r.X, r.Y})).ReduceByKey((a, b) => Sums{a.N + 1 + b.N, a.Y, b.X}).Collect()`,
		`KeyBy(r => r.C%40).AggregateByKey(0.0, (top, r) => max(top, <float>), (a, b) => max(a, b)).Collect()`,
		`Map(r => KV(r.C%40, Sums{N: <int>})).ReduceByKey((a, b) => { a.N += b.N; a.X = max(a.X, b.Y); return a }).Collect()`,
		`KeyBy(r => r.C%40).AggregateByKey([2]float64{}, (a, r) => [2]float64{a[0] + <float>, a[1] + 1},
			(a, b) => { a[0] += b[0]; a[1] += b[1]; return a }).Collect()`,
		`Map(r => [3]int{<int>, r.A}).Map(a => { a[2] = a[1]; a[1] = a[0]; return KV(a, a[2]) }).Collect()`,
		`Aggregate(KV(1, Sums{Y: 2}), (a, r) => { a.Value.N += <int>; return a }, (a, _) => a)`,
		`Map(r => KV(r.S, [7]float64{rate, 2, float64(r.C), <float>, 5, r.X, 1})).ReduceByKey((a, b) => [7]float64{
			a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4], a[5] + b[5], a[6] + b[2]}).Collect()`,
		`Aggregate(Sums{}, (s, r) => Sums{s.N, s.X + rate, s.Y + r.Y}, (a, b) => Sums{0, a.X + b.X, a.Y + b.Y})`,
		`Aggregate(3, (n, r) => n + <int>, (a, b) => a * b)`, `Map(r => <int>).Reduce((a, b) => min(a, b))`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	var programs []string
	for range 4 {
		for _, job := range jobs {
			numbers := strings.NewReplacer("<int>", randomNumber(random, false, 2), "<float>", randomNumber(random, true, 2))
			programs = append(programs, "fmt.Println(rows."+numbers.Replace(job)+")")
		}
	}
	sameWithoutPlanner(t, numbersPrelude, programs)
}

// randomCondition writes a bool expression of a Row.
func randomCondition(random *rand.Rand, depth int) string {
	if depth > 0 {
		forms := []string{"(%s && %s)", "(%s || %s)", "!(%s && %s)", "(!(%s) || %s)"}
		return fmt.Sprintf(forms[random.IntN(len(forms))], randomCondition(random, depth-1), randomCondition(random, 0))
	}
	if tests := []string{
		`r.S == "3"`, `r.S < "2"`, `r.Small > 1<<28`, `slices.Contains([]int{7, -1}, r.B)`, "never", "r.IsLarge()",
	}; random.IntN(2) == 0 {
		return tests[random.IntN(len(tests))]
	}
	isFloat, comparison := random.IntN(2) == 0, []string{"==", "!=", "<", "<=", ">", ">="}[random.IntN(6)]
	return randomNumber(random, isFloat, random.IntN(2)) + comparison + " " + randomNumber(random, isFloat, 0)
}

func TestFormulasTakeTheBranchesThatTheirFunctionsWould(t *testing.T) {
	const prelude = numbersPrelude + `never := false
func (r Row) IsLarge() bool { if r.A > 1 { return true }; return r.X > r.Y }
func (s *Sums) Reset() { s.N = 0 }
func (c *Cents) Double() { *c *= 2 }
func sign(x float64) int32 { if x < 0 { return -1 }; return 1 }`
	bodies := []string{
		`return <if>`, `if <if> { return <if> }; return <if>`, `if <if> { return <int> }; return <int>`,
		`if <if> { return KV(r.S, <float>) } else if <if> { return KV(r.S, 0.0) }; return KV(r.S, r.Y)`,
		`if <if> { return KV(r.A, 1) }; return KV(r.B, 2)`, `if <if> { if <if> { return 1 } } else { return r.A }; return 3`,
		`var x float64; if <if> { x = <float> }; return x`, `x := r.A; if <if> { x++ } else { x *= r.B }; return x`,
		`x := 1; if <if> { x = 2; if <if> { return -x }; x -= r.B }; return x`,
		`x, y := r.X, rate; if <if> { x, y = y, x }; return x - y`, `x := 0; y := x; x = r.A; return x - y`,
		`x := r.A; if x > 0 { x = 0 }; if x == 0 { return 1 }; return 2`, `x := r.A; x /= 2; return x`,
		`x := 0; for range 3 { x += r.A }; return x`, `x := 0; switch { case <if>: x = 1 }; return x`,
		`x := 0; for _, c := range r.S { if c == '1' { return x }; x = 5 }; return x`,
		`switch r.A { case 7: return 1 }; return 2`, `x := 1; p := &x; x = r.A; return *p`,
		`c := r.C + 1; c++; c.Double(); return c`, `if never && 1/r.A > 0 { return 1 }; return 2`,
		`x := 0; strings.IndexFunc(r.S, func(rune) bool { x = 4; return true }); return x`, `return int(sign(r.X)) + r.A`,
		`var s Sums; if <if> { s.N = <int> }; old := s; s.N++; s.X -= r.Y; return KV(old, s)`,
		`s := Sums{N: r.A}; p := &s; s.N = 2; return p.N`, `s := Sums{}; s.N = 4; s.Reset(); return s.N + r.A`,
		`s := Sums{N: 1}; if <if> { s = Sums{N: 2} }; s.N++; return s.N`, `a := [2]int{1, 2}; a[r.C%2] = 7; return a[0]`,
		`a := [2]int{r.A}; a[0]++; b := a[:]; a[1] = 3; return b[1]`, `a := [...]int{1: r.A}; return a[0] - a[1]`,
		`p := KV(r.A, Sums{}); p.Value.X += <float>; if <if> { return p }; p.Key = 0; return p`,
		`s := Sums{}; for range 3 { if s.N > 1 { return 1 }; s.N++ }; return 2`,
		`switch { case <if>: return "a"; default: return ""; case <if>, <if>: return "b" }`, `return KV("all", r.A)`,
		`switch x := <int>; x % 3 { case 0, r.B: x = 5; case 1: return 2 }; return 1`,
		`switch r.S { case "1": fallthrough; case "2": return 1 }; return 0`, `if <if> { return r.S }; return "none"`,
		`if <if> { return any(1) }; return any(r.X)`, `r.A++; if <if> { return r.A }; return 0`,
	}
	random, hole := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`<(if|int|float)>`)
	fill := func(name string) string {
		if name == "<if>" {
			return randomCondition(random, random.IntN(2))
		}
		return randomNumber(random, name == "<float>", 1)
	}
	var programs []string
	for range 4 {
		for _, body := range bodies {
			programs = append(programs, "fmt.Println(rows.Map(r => { "+hole.ReplaceAllStringFunc(body, fill)+" }).Collect())")
		}
		programs = append(programs, hole.ReplaceAllStringFunc(`fmt.Println(rows.Filter(r => <if>).Map(r => r.C).Collect())
fmt.Println(rows.Aggregate(Sums{}, (s, r) => { if s.N < 9 || <if> { return Sums{s.N + 1, s.X, s.Y} }; return s },
	(a, _) => a))`, fill))
	}
	sameWithoutPlanner(t, prelude, programs)
}

func (sh *shell) interpretedTime() (total time.Duration) {
	for _, stage := range sh.sc.Status().Stages() {
		total += stage.Metrics.InterpretedTime
	}
	return total
}

func TestAJobOfFormulasIsNotInterpreted(t *testing.T) {
	sh := newShell(t, "ferro.tier=interpreted")
	sh.enterWithDir(numbersPrelude)
	before := sh.interpretedTime()
	sh.expect(`fmt.Println(rows.KeyBy(r => r.S).Join(rows.Map(r => KV(r.S, r.C))).Filter((_, (r, c)) => c < 1).
		Map((s, (r, c)) => KV(s, r.C*2 + c)).ReduceByKey((a, b) => a + b).Collect())`, "[{0 1900}]\n")
	sh.expect(`fmt.Println(rows.Filter(r => r.A > r.B || r.S == "1").
		Map(r => { n := 0; if r.X < r.Y { n++ }; if r.C > 50 { return r.A }; return n }).Count())`, "53\n")
	sh.expect(`fmt.Println(rows.KeyBy(r => r.C%2).AggregateByKey([2]Cents{}, (a, r) => [2]Cents{a[0] + r.C, a[1] + 1},
		(a, b) => { a[0] += b[0]; a[1] += b[1]; return a }).Collect())`, "[{0 [2352 49]} {1 [2401 49]}]\n")
	if after := sh.interpretedTime(); after != before {
		t.Errorf("the job was interpreted for %v", after-before)
	}
	sh.enter(`rows.Map(r => r.A >> uint8(r.C)).Max()`)
	if sh.interpretedTime() == before {
		t.Error("the test cannot tell that a job was interpreted")
	}
}

// The rows are enough batches for memos to start and to fill.
const repeatsPrelude = `
type Row struct {
	ID   int
	Mode string
	At   time.Time
	Day  Date
	X    float64
}
sc.Range(0, 10, 1).FlatMap(i => {
	rows := make([]Row, 1000)
	for j := range rows {
		id := 1000*i + j
		at := time.Date(2001, 2, 3, id%50, 0, 0, 0, time.UTC)
		rows[j] = Row{id, []string{"AIR", "Air", "", "Regular AIR FREIGHT"}[id%4], at, DateOf(2001, 1, id%400), float64(id)}
	}
	return rows
}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir).Coalesce(1)
hash := func(h int, text string) int { return int(crc32.Update(uint32(h), crc32.IEEETable, []byte(text))) }
`

func TestRememberedResultsAreWhatEachRowWouldGet(t *testing.T) {
	skipIfShort(t, "it interprets many rows")
	var programs []string
	for _, steps := range []string{
		`Map(r => KV(strings.ToLower(r.Mode), r.X))`, `KeyBy(r => r.Mode + r.At.Format(time.Kitchen)).MapValues(r => r.ID)`,
		`Map(r => KV(r.ID, KV(r.Day.Year(), r.Day.Month())))`, `Map(r => strconv.Itoa(r.ID))`,
		`Map(r => KV(r.Mode, r.Mode+"!"))`, `Map(r => strings.Fields(r.Mode)).Map(f => { clear(f); return len(f) })`,
		`Map(r => { if r.Mode+"." == "AIR." { return r.X }; return 0.0 })`,
		`Map(r => strings.Repeat(r.Mode, 2000)).Map(s => len(s))`,
		// These are the same instants and the same number, but a function can tell them apart.
		`Map(r => r.At.In(time.FixedZone("", 3600*(r.ID%2)))).Map(at => at.Format(time.Kitchen))`,
		`Map(r => math.Copysign(0, float64(r.ID%3-1))).Map(x => fmt.Sprint(x))`,
	} {
		programs = append(programs,
			"fmt.Println(rows."+steps+".Aggregate(0, (h, v) => hash(h, fmt.Sprint(v)), (a, b) => a + b))")
	}
	programs = append(programs, `fmt.Println(Try(func() {
	rows.Map(r => r.ID / 100).Map(n => strings.Repeat("x", 90-n)[:1]).Count()
}) != nil)`)
	sameWithoutPlanner(t, "import \"hash/crc32\"\n"+repeatsPrelude, programs)
}

// decimalsPrelude saves several batches of amounts. Large has some that are too long for fixed point.
const decimalsPrelude = `
type Row struct {
	ID                 int
	Price, Rate, Large Decimal
}
type Sums struct { Gross, Net Decimal; N int }
one := MustDecimal("1")
func (r Row) Net() Decimal { return r.Price.Mul(one.Sub(r.Rate)) }
sc.Range(0, 2500, 1).Map(i => {
	large := DecimalOf(i, 1)
	if i == 1500 { large = MustDecimal("12345678901234567890.5") }
	return Row{i, DecimalOf(i*i%9001*25-90000, 2), DecimalOf(i%11, 2), large}
}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)
`

func TestFormulasOfDecimalsGiveWhatTheirFunctionsWould(t *testing.T) {
	var programs []string
	for _, job := range []string{
		`Map(r => r.Net()).Collect()`, `Map(r => r.Net().Round(1).Add(MustDecimal("0.500"))).Collect()`,
		`Map(r => KV(r.ID*2, r.Large.Sub(DecimalOf(5, 3)).Round(4))).Collect()`, `Map(r => any(r.Net())).Collect()`,
		`Map(r => { if r.ID > 9 { return r.Net() }; return r.Price.Add(one) }).Collect()`,
		`Map(r => { d := r.Net(); d = d.Add(one); return d }).Collect()`,
		`Map(r => r.Price.Round(r.ID % 3)).Map(d => d.Mul(d)).Collect()`,
		`Map(r => KV(r.ID/700, Sums{r.Large, r.Net(), 1})).
			ReduceByKey((a, b) => Sums{a.Gross.Add(b.Gross), a.Net.Add(b.Net), a.N + b.N}).Collect()`,
		`Map(r => KV(r.ID%300, r.Price)).ReduceByKey((a, b) => a.Add(b)).Collect()`,
		`Reduce((a, b) => { a.Price = a.Price.Add(b.Net()); if b.Rate.Cmp(a.Rate) > 0 { a.Rate = b.Rate }; return a })`,
		`Reduce((a, b) => { a.Price = a.Price.Add(b.Rate); a.Price = a.Price.Add(one); a.Rate = a.Price; return a })`,
		`Map(r => KV(r.ID%3, r.Price)).ReduceByKey((a, b) => a.Sub(b)).Collect()`,
		`Map(r => KV(r.ID/1024, r.Price.Round(r.ID/1024))).FoldByKey(Decimal{}, (a, b) => a.Add(b)).Collect()`,
		`Map(r => KV(r.ID/700, r.Large)).SumByKey().Collect()`,
		`Filter(r => r.Price.Cmp(one) >= 0 && r.Rate == MustDecimal("0.1")).Map(r => r.ID).Collect()`,
		`Filter(r => DecimalOf(12, 0).Cmp(r.Large) == 1 || r.Price.Sign() < 0 && r.Rate != Decimal{}).Count()`,
		`Filter(r => r.Price.Cmp(r.Large) < 1 && r.Rate.Cmp(one) < 5 && !(r.Large.Cmp(one) != -1)).Count()`,
		`Aggregate(one, (sum, r) => sum.Add(r.Net()), (a, b) => a.Add(b))`,
		`Aggregate(one, (sum, r) => sum.Add(sum.Mul(r.Rate).Round(0).Mul(Decimal{})), (a, b) => a.Add(b))`,
	} {
		programs = append(programs, "fmt.Println(rows."+job+")")
	}
	for _, job := range []string{
		`Map(r => r.Large.Mul(r.Large)).Count()`, `Map(r => { _ = r.Large.Mul(r.Large); return r.Net() }).Count()`,
		`Map(r => r.Net().Round(-1)).Count()`,
		`Aggregate(MustDecimal(strings.Repeat("9", 36)), (sum, r) => sum.Add(r.Rate), (a, _) => a)`,
	} {
		programs = append(programs, "if Try(func() { rows."+job+" }) == nil { panic(\"no error\") }")
	}
	sameWithoutPlanner(t, decimalsPrelude, programs)
}

func TestArithmeticOnDecimalsIsNotInterpreted(t *testing.T) {
	sh := newShell(t, "ferro.tier=interpreted")
	sh.enter(fmt.Sprintf("dir := %q\n%s", t.TempDir()+"/rows", decimalsPrelude))
	before := sh.interpretedTime()
	sh.expect(`fmt.Println(rows.Filter(r => r.ID < 3).Map(r => KV(0, Sums{r.Price, r.Net().Round(3), 1})).
		ReduceByKey((a, b) => Sums{a.Gross.Add(b.Gross), a.Net.Add(b.Net), a.N + b.N}).Collect())`,
		"[{0 {-2698.75 -2671.773 3}}]\n")
	if after := sh.interpretedTime(); after != before {
		t.Errorf("the job was interpreted for %v", after-before)
	}
}

func TestBoundsOnDecimalsSkipOnlyWhatCannotMatch(t *testing.T) {
	const prelude = `type Row struct { Wide Decimal; Narrow Decimal "parquet:\"narrow,precision=9,scale=2\"" }
sc.Range(-500, 500, 10).Map(i => Row{DecimalOf(i*25, 2), DecimalOf(i*25, 2)}).SaveAsParquet(dir, "mode=overwrite")
rows := sc.ParquetFile[Row](dir)`
	var programs []string
	for _, field := range []string{"r.Wide", "r.Narrow"} {
		for _, test := range []string{
			`.Cmp(MustDecimal("-100")) < 0`, `.Cmp(MustDecimal("-100.001")) > 0`, ` == MustDecimal("-0.250")`,
			`.Sign() >= 0`, `.Cmp(MustDecimal("1e30")) == -1`, `.Cmp(MustDecimal("124.75")) != -1`,
		} {
			programs = append(programs, "fmt.Println(rows.Filter(r => "+field+test+").Map(r => r.Wide).Sum())")
		}
	}
	sameWithoutPlanner(t, prelude, programs)
}
