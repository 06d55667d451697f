package interp_test

import (
	"fmt"
	"strings"
	"testing"
)

func series(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

// Round by round, each of these would pass the limit.
func TestLongSeriesOfLambdas(t *testing.T) {
	skipIfShort(t, "it checks hundreds of lambdas")
	sh := newShell(t, "ferro.tier=interpreted")
	sh.expect("sc.Range(0, 2)"+strings.Repeat(".Map(x => fmt.Sprint(x)).Cache().Map(s => len(s))", 80)+".Collect()",
		"[]int = [1 1]")
	sh.expect("step := \"outer\"; func f(step int) []int { if r0 := sc.Range(0, 2); step > 0 {\n"+
		series(150, "r%[2]d := r%[1]d.Map(x => x + step)")+"return r150.Collect() }; return nil }; f(2)", "[]int = [300 301]")
	sh.expect("sc.Range(0, 2)"+strings.Repeat(".Map(x => x + 1)", 150)+".Map(x => x + nothing)",
		"error: undefined: nothing")
}

func TestSeriesOfLambdasPastTheLimit(t *testing.T) {
	skipIfShort(t, "it checks hundreds of lambdas")
	sh := newShell(t, "ferro.tier=interpreted")
	sh.expect("func apply[T, U any](x T, f func(T) U) U { return f(x) }", "")
	sh.expect("func f[T any](x0 T) {\n"+series(200, "x%[2]d := apply(x%[1]d, x => x)")+"}", "error: too many lambdas here")
}

func TestProgramWithManyVariablesInReverseOrder(t *testing.T) {
	newShell(t, "ferro.tier=interpreted").
		expect("package main\n"+series(1000, "var x%d = x%d + 1")+"var x1000 = 0\nfunc main() { fmt.Println(x0) }", "1000\n")
}
