package check_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/internal/fronttest"
)

func newShell(t *testing.T) *fronttest.Shell {
	sh := fronttest.New()
	sh.MustEnter(t, "type T struct{ N int }; r, words := sc.Range(0, 9), []string{}")
	return sh
}

func TestTheTypeOfTheLastValue(t *testing.T) {
	for code, want := range map[string]string{
		"1 + 2.5":                "float64",
		"(len(words))":           "int",
		"int8(1)":                "int8",
		"T{}":                    "T",
		"copy(words, words)":     "int",
		"func() { unused := 1 }": "func()",

		"r.Map(x => x > 0)": "RDD[bool]",
		"r.Map(x => { if x > 0 { return nil }; return words })":       "RDD[[]string]",
		"r.KeyBy(strconv.Itoa).Map((k, v) => KV(v, k))":               "RDD[Pair[int, string]]",
		"r.Aggregate(0.0, (a, x) => a + float64(x), (a, b) => a + b)": "float64",
		"slices.IndexFunc(words, w => w == ``)":                       "int",

		"type Day Date; Day{}":                                             "Day",
		"type Day = Date; Day{}.AddDays(1)":                                "Date",
		"type Pair struct{}; func (Pair) M() int { return 1 }; Pair{}.M()": "int",

		"switch v := any(1).(type) {}; 1":            "int",
		"again: if len(words) > 0 { goto again }; 1": "int",
		"a := [2]int{}; const n = len(a); [n]T{}":    "[2]T",
	} {
		sh := newShell(t)
		checked, _ := sh.MustEnter(t, code)
		if got := check.Show(sh.Table, checked.Bindings[len(checked.Bindings)-1].Variable.Type()); got != want {
			t.Errorf("%s has the type %s, want %s", code, got, want)
		}
	}
}

// A cell of declarations waits for what is missing, so that must be set only where a later cell could supply it.
func TestFailuresSayWhatIsMissing(t *testing.T) {
	for _, test := range []struct{ code, message, missing string }{
		{"func f() { later() }", "undefined: later", "later"},
		{"type U struct{ Later }", "undefined: Later", "Later"},
		{"type U [later]int", "later", "later"},
		{"var m = map[int]int{later: 1}", "undefined: later", "later"},
		{"func f(t T) { t.later() }", "t.later undefined", ".later"},
		{"type U struct{}; var s fmt.Stringer = U{}", "missing method String", ".String"},
		{"r.Map(x => later(x))", "undefined: later", "later"},

		{"var t = T{Later: 1}", "unknown field Later", ""},
		{"func f() { strings.Later() }", "undefined: strings.Later", ""},
		{"func f() { words.later() }", "words.later undefined", ""},
		{"func f() { goto later }", "label later not", ""},
		{"func f() { x := 1; x := 2 }", "no new variables", ""},
		{"func f() { var s string = r }", "cannot use r", ""},
		{"func f() { _ = _ }", "cannot use _", ""},
		{"func() { 1 + 1 }", "is not used", ""},
		{"T", "is not an expression", ""},
		{"len", "must be called", ""},
		{"r.Foreach(func(x int) { return x })", "too many return values", ""},
	} {
		_, _, err := newShell(t).Enter(test.code)
		failure, ok := errors.AsType[*source.Error](err)
		if !ok || !strings.Contains(failure.Message, test.message) || failure.Missing != test.missing {
			t.Errorf("%s gave %#v, want %q with %q missing", test.code, err, test.message, test.missing)
		}
	}
}

func TestOlderCodeKeepsTheTypeThatItWasCheckedWith(t *testing.T) {
	sh := newShell(t)
	sh.MustEnter(t, "func number(t T) int { return t.N }")
	sh.MustEnter(t, "type T struct{ S string }")
	if _, _, err := sh.Enter("number(T{})"); err == nil || !strings.Contains(err.Error(), "T (as declared in cell 1)") {
		t.Errorf("got %v", err)
	}
}

func TestACellSeesOnlyTheDeclarationsThatItLeadsTo(t *testing.T) {
	sh := newShell(t)
	sh.MustEnter(t, "func unrelated() {}; func origin() T { unrelated(); return T{} }")
	checked, _ := sh.MustEnter(t, "origin()")
	seen := map[string]bool{}
	for _, symbol := range checked.Symbols {
		seen[symbol.Name] = true
	}
	if !seen["origin"] || !seen["T"] || seen["unrelated"] || seen["words"] {
		t.Errorf("it was checked against %v", seen)
	}
}
