package interp_test

import (
	"testing"
)

func TestWithoutACompiler(t *testing.T) {
	sh := newShell(t, "ferro.go.path=none")
	sh.expect("sc.Range(0, 10).Map(x => x * x).Sum()", "= 285")
	sh = newShell(t, "ferro.go.path=none", "ferro.tier=native")
	sh.expect("1", "ferro.tier is native, and there is no compiler: ferro.go.path is none")
}
