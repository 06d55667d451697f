package interp_test

import (
	"strings"
	"testing"
)

func TestWithoutACompiler(t *testing.T) {
	t.Run("auto", func(t *testing.T) {
		newShell(t, "ferro.go.path=none").expect("sc.Range(0, 10).Map(x => x * x).Sum()", "= 285")
	})
	t.Run("native", func(t *testing.T) {
		newShell(t, "ferro.go.path=none", "ferro.tier=native").expect("1",
			"ferro.tier is native, and there is no compiler: ferro.go.path is none")
	})
}

// The interpreter would need hours for these, so the test ends only if compiled code takes over.
func TestTheCompilerTakesOver(t *testing.T) {
	skipIfShort(t, "it compiles")
	sh := newShell(t)
	sh.expect("func count(n int) (sum int) { for i := range n { sum += i & 1 }; return sum }", "")
	sh.expect("sc.Range(0, 1000, 1).Map(i => count(2_000_000)).Sum()", "= 1000000000")
	sh.expect("sc.Range(0, 1, 1).Map(i => count(3_000_000_000)).Sum()", "= 1500000000")
}

// These calls write to their arguments, so they cannot be dropped and made again once the build is ready.
func TestALongCallOnALargePartitionWaitsForTheCompiler(t *testing.T) {
	skipIfShort(t, "it compiles")
	sh := newShell(t)
	sh.expect("func fill(xs []int) []int { n := 0; for i := range 1 << 31 { n += i & 1 }; xs[0] = n; return xs[:1] }", "")
	sh.expect("sc.Range(0, 5000, 1).MapPartitions(xs => fill(xs)).Sum()", "= 1073741824")
	sh.expect("sc.Range(0, 5000, 1).GroupBy(_ => 0).Map((_, xs) => fill(xs)[0]).Sum()", "= 1073741824")
}

func TestChangingTierLosesAndRepeatsNothing(t *testing.T) {
	skipIfShort(t, "it compiles")
	sh := newShell(t)
	sh.expect(`calls := sc.IntAccumulator("calls")
		slow := func(x int) int { calls.Add(1); time.Sleep(100 * time.Microsecond); return x }
		r := sc.Range(0, 3000, 2).Filter(x => slow(x)%3 > 0).FlatMap(x => []int{slow(x), -x, x})`+
		`.Map(x => KV(x%2 == 0, x))`, "")
	sh.expect("fmt.Println(r.ReduceByKey((a, b) => a + b).SortByKey().Collect(), calls.Value())",
		"[{false 1500000} {true 1500000}] 5000")
}

func TestWhatNeedsTheCompilerIsRefusedBeforeItRuns(t *testing.T) {
	sh := newShell(t, "ferro.go.path=none")
	sh.expect(`import "unique"`, "")
	for _, code := range []string{"unique.Make(1)", "sc.Range(0, 1).Map(x => unique.Make(x).Value()).Count()"} {
		if got := sh.enter("fmt.Println(`ran`); " + code); !strings.HasPrefix(got, "error: this needs the Go compiler") ||
			!strings.Contains(got, "hint: ") {
			t.Errorf("%s: %s", code, got)
		}
	}
}

func TestATypeThatKeepsDoublingIsRefused(t *testing.T) {
	newShell(t).expect("x := 1\n"+strings.Repeat("x := KV(&x, &x)\n", 60), "the type of x has more than 10000 parts")
}
