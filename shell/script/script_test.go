package script

import (
	"strings"
	"testing"
)

func cells(codes ...string) (all []Cell) {
	for _, code := range codes {
		all = append(all, Cell{Code: code})
	}
	return all
}

func TestJoin(t *testing.T) {
	for name, c := range map[string]struct {
		cells         []Cell
		want, warning string
	}{
		"a function declared again": {
			cells: cells("func f() int { return 1 }", "a := f()", "func f() int { return f() }", "r.Map((f, g) => f + x.f)"),
			want:  "func f() int { return 1 }\na := f()\nfunc f_2() int { return f_2() }\nr.Map((f_2, g) => f_2 + x.f)\n",
		},
		"var reads the old variable": {
			cells: cells("x := 1", "x := 2", "x_2 := 0", "var x = x + 1", "t := T{x: x}; m := map[int]int{x: x}"),
			want:  "x := 1\nx := 2\nx_2 := 0\nvar x_3 = x + 1\nt := T{x: x_3}; m := map[int]int{x_3: x_3}\n",
		},
		"a type takes its methods along": {
			cells: cells("type T int", "func (T) M() {}", "type T struct{ T int }", "func (t *T) M() {}"),
			want:  "type T int\nfunc (T) M() {}\ntype T_2 struct{ T int }\nfunc (t *T_2) M() {}\n",
		},
		"a name that hid Go's own": {
			cells: cells("a := max(1, 2)", "func max() {}"),
			want:  "a := max(1, 2)\nfunc max_2() {}\n",
		},
		"a method declared again": {
			cells:   cells("type T int; func (T) M() { old() }", "func (T) M() {}"),
			want:    "type T int;\nfunc (T) M() {}\n",
			warning: "T.M",
		},
		"results are named and printed": {
			cells: []Cell{
				{Code: "g(); r.Map(x => x) // so", Results: []Result{{"res0", "RDD[int]", 1}}},
				{Code: "res0.Count()", Results: []Result{{"res1", "int", 0}}},
			},
			want: "g(); res0 := r.Map(x => x) // so\n" +
				"res1 := res0.Count()\nfmt.Println(\"res1: int =\", res1)\n",
		},
		"a program": {
			cells: cells("#!/usr/bin/env ferro\npackage main\nfunc main() {}"),
			want:  "func main() {}\nmain()\n",
		},
	} {
		got, warnings, err := Join(c.cells)
		if warning := strings.Join(warnings, "\n"); err != nil || got != c.want ||
			!strings.Contains(warning, c.warning) || (warning == "") != (c.warning == "") {
			t.Errorf("%s: got\n%s\nwith %q and %v; want\n%s", name, got, warnings, err, c.want)
		}
	}
}

func FuzzJoinedCellsStillParse(f *testing.F) {
	f.Add("func f(f int) {}\nvar x = `a\nb`; f.Map((x, (f, _)) => x) // c")
	f.Fuzz(func(t *testing.T, code string) {
		cell := Cell{Code: code, Results: []Result{{"res0", "int", 0}}}
		joined, _, err := Join([]Cell{cell, cell})
		if err != nil {
			return
		}
		if _, _, err := Join(cells(joined)); err != nil {
			t.Errorf("%q does not parse: %v", joined, err)
		}
	})
}
