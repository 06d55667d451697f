package fields_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/fields"
	"github.com/ferro/ferro/interp/front/stdlib"
)

type row struct {
	ID, N  int
	Price  float64
	Mode   string
	Day    time.Time
	OK     bool
	Device struct{ OS, Model string }
	Parts  []struct{ Size, Weight int }
	Next   *int
}

const prelude = `package main
import ("fmt"; "slices"; "sort"; "strings"; "time"; "unsafe")
var _, _, _, _, _ = sort.Ints, fmt.Sprint, slices.Contains[[]int], strings.Cut, unsafe.Pointer(nil)
type Row struct {
	ID, N  int
	Price  float64
	Mode   string
	Day    time.Time
	OK     bool
	Device struct{ OS, Model string }
	Parts  []struct{ Size, Weight int }
	Next   *int
}
type Two struct{ A, B int }
type Part = struct{ Size, Weight int }
func bySize(a, b Part) int { return a.Size - b.Size }
var (limit int; modes []string; chosen map[int]bool; start time.Time; config *struct{ low int }; hidden func(Row) bool)
func (r Row) Net() float64 { return r.Price * float64(r.N) }
func (r *Row) Cheap() bool { return r.Price < 10 }
func (r *Row) Renumber() { r.ID = 7 }
func within(x, low, high int) bool { return x >= low && x <= high }
func as[To, From int | float64](x From) To { return To(x) }
func same[T any](x T) T { return x }
func both(r Row) (int, string) { return r.ID, r.Mode }
func day(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
func depth(r Row, n int) int { if n == 0 { return r.ID }; return depth(r, n-1) }
`

// Each case is the rest of `func f(r Row) `, and its facts.
var cases = [][2]string{
	{`float64 { return r.Net() }`, "reads N Price; harmless"},
	{`string { return r.Device.OS }`, "passes Device.OS=[]; harmless"},
	{`Two { x := same(r); return Two{B: x.ID, A: x.N + 1} }`, "reads N; passes ID=[1]; harmless"},
	{`int { if r.OK { return r.ID }; return r.N }`, "reads OK ID N; harmless"},
	{`any { if r.OK { return r.ID }; return r.N }`, "reads OK; passes ID~[] N~[]; harmless"},
	{`Row { r.Parts = nil; return r }`, "passes *~[]; harmless"},
	{`Two { t := Two{r.ID, r.N}; t.A++; return t }`, "reads ID; passes N=[1]; harmless"},
	{`int { a := [2]int{r.ID, r.N}; return a[1] }`, "reads ID N; harmless"},
	{`int { id, _ := both(r); return id }`, "passes ID=[]; harmless"},
	{`int { x := r; if r.OK { x = Row{ID: r.N} }; return x.ID }`, "reads OK N; passes ID~[]; harmless"},
	{`(n int) { for _, p := range r.Parts { n += p.Size }; return }`, "reads Parts.len Parts.*.Size; harmless"},
	{`float64 { return as[float64](as[int](r.Price)) }`, "reads Price; repeatable"},
	{`int { return *r.Next }`, "reads Next; repeatable"},
	{`string { return fmt.Sprint(r.ID) }`, "reads ID; harmless"},
	{`bool { return slices.ContainsFunc(modes, func(m string) bool { return m == r.Mode }) }`, "reads Mode; repeatable"},

	// Moving the elements of a slice reads none of their fields.
	{`int { return r.Parts[1:][0].Size }`, "reads Parts.len; passes Parts.*.Size~[]; repeatable"},
	{`[]Part { p := r.Parts; if r.OK { p = p[:1] }; return p }`, "reads OK Parts.len; passes Parts~[]; repeatable"},
	{`int { p := r.Parts[0]; for _, q := range r.Parts { if q.Size > p.Size { p = q } }; return p.Weight }`,
		"reads Parts.len Parts.*.Size; passes Parts.*.Weight~[]; repeatable"},
	{`int { var p Part; for _, q := range r.Parts { p = q }; return p.Weight }`, "reads Parts.len Parts.*; harmless"},
	{`int { return slices.MaxFunc(r.Parts, bySize).Weight }`,
		"reads Parts.len Parts.*.Size; passes Parts.*.Weight~[]; repeatable"},
	{`int { return slices.IndexFunc(r.Parts, func(p Part) bool { return p.Weight > r.N }) }`,
		"reads Parts.len Parts.*.Weight N; repeatable"},
	{`[]Part { p := r.Parts; sort.Slice(p, func(i, j int) bool { return p[i].Size < p[j].Size }); return p }`,
		"reads Parts.len Parts.*.Size; passes Parts=[]; repeatable"},
	{`int { var f func(Part) bool; return slices.IndexFunc(r.Parts, f) }`, "reads Parts.len Parts.*"},

	// What the analysis cannot follow reads everything.
	{`string { return fmt.Sprint(r) }`, "reads *"},
	{`bool { return hidden(r) }`, "reads *"},
	{`bool { var x any = r; return x == nil }`, "reads *; harmless"},
	{`int { return depth(r, 3) }`, "reads *; passes ID~[]"},
	{`any { return &r }`, "reads *; repeatable"},
	{`int { return *(*int)(unsafe.Add(unsafe.Pointer(&r.ID), 8)) }`, "nothing"},
	{`func() float64 { return r.Net }`, "reads *; repeatable"},
	{`(out Row) { defer func() { println(out.ID) }(); return r }`, "reads *; passes *~[]"},
	{`int { for k := range map[int]int{} { return k }; return 0 }`, "acts"},
	{`int64 { return time.Now().Unix() }`, "acts"},

	{`bool { return r.ID >= 5 && 9 > r.ID }`, "reads ID; if ID >= 5, ID < 9; harmless"},
	{`bool { return within(r.ID, limit, limit+10) }`, "reads ID; if ID >= 40, ID <= 50; harmless"},
	{`bool { return r.ID > config.low }`, "reads ID; if ID > 3; harmless"},
	{`bool { return r.Cheap() && r.OK }`, "reads Price OK; if Price < 10, OK == 1; harmless"},
	{`bool { return !(r.ID < 5 || r.Price < 5) }`, "reads ID Price; if ID >= 5; harmless"}, // the price may be NaN
	{`bool { return r.Mode == "b" || r.Mode == "a" }`, "reads Mode; if Mode == a|b; harmless"},
	{`bool { return r.ID == 3 || r.ID > 8 }`, "reads ID; if ID >= 3; harmless"},
	{`bool { return r.ID > 8 || r.N > 8 }`, "reads ID N; harmless"},
	{`bool { return slices.Contains(modes, r.Mode) }`, "reads Mode; if Mode == AIR|SHIP; harmless"},
	{`bool { switch r.Mode { default: return false; case "b", "a": return r.N > 1 } }`,
		"reads Mode N; if Mode == a|b, N > 1; harmless"},
	{`bool { switch { case r.N < 3: if r.OK { break }; return false }; return true }`, "reads N OK; harmless"},
	{`bool { return chosen[r.ID] }`, "reads ID; if ID == 2|9; harmless"},
	{`bool { _, ok := chosen[r.ID]; return ok }`, "reads ID; if ID == 2|5|9; harmless"},
	{`bool { return !chosen[r.ID] }`, "reads ID; harmless"},
	{`bool { return slices.Contains([]int{4, 2}, r.N) }`, "reads N; if N == 2|4; harmless"},
	{`bool { return strings.HasPrefix(r.Mode, "ab") }`, "reads Mode; if Mode >= ab, Mode < ac; harmless"},
	{`bool { if r.N != 1 { return false }; return r.ID > 2 }`, "reads N ID; if N == 1, ID > 2; harmless"},
	{`bool { return !r.Day.Before(day(1994)) && r.Day.Before(start.AddDate(1, 0, 0)) }`,
		"reads Day; if Day >= 1994, Day < 2001; harmless"},
	{`bool { return r.Day.Year() == 1995 }`, "reads Day; if Day >= 1994, Day < 1996; harmless"}, // two days wider

	// A row that may panic or have an effect is within the bounds.
	{`bool { return r.ID > 5 && 1/r.N > 0 && r.OK }`, "reads ID N OK; if ID > 5; repeatable"},
	{`bool { big := r.ID > 5; _ = 1 / r.N; return big }`, "reads ID N; repeatable"},
	{`bool { if r.ID > 1 { println() }; return r.ID > 5 }`, "reads ID; if ID > 1"},
	{`bool { println(); return r.ID > 5 }`, "reads ID"},

	// A value that may have changed bounds nothing.
	{`bool { r.ID++; return r.ID > 5 }`, "reads ID; harmless"},
	{`bool { r.Renumber(); return r.ID > 5 }`, "reads ID; repeatable"},
	{`bool { low := 5; if r.OK { low = 0 }; return r.ID > low }`, "reads OK ID; harmless"},
	{`bool { low := 5; func() { low = 0 }(); return r.ID > low }`, "reads ID"},
	{`bool { if r.ID < 5 { goto yes }; return false; yes: return true }`, "reads ID; repeatable"},
	{`bool { for range 3 { if r.ID < 5 { break }; return false }; return true }`, "reads ID; harmless"},
}

func TestFacts(t *testing.T) {
	for _, c := range cases {
		if got := show(analyze(t, c[0], false)); got != c[1] {
			t.Errorf("%s\n got: %s\nwant: %s", c[0], got, c[1])
		}
	}
}

func TestVariablesThatChangeBoundNothing(t *testing.T) {
	if got := show(analyze(t, `bool { return r.ID > limit }`, true)); got != "reads ID" {
		t.Error(got)
	}
}

func TestTheLineThatReadsEverythingIsKnown(t *testing.T) {
	reads := analyze(t, "bool {\nok := r.OK\nfmt.Println(r)\nreturn ok }", false).Uses[0].Reads
	if want := strings.Count(prelude, "\n") + 3; len(reads[0].Field) != 0 || reads[0].At.Line != want {
		t.Errorf("got %v, want the whole row at line %d", reads, want)
	}
}

func TestHelpersThatDoubleTheWorkAreGivenUp(t *testing.T) {
	text := "int { return h0(r) }\nfunc h60(r Row) int { return r.ID }\n"
	for i := range 60 {
		text += fmt.Sprintf("func h%d(r Row) int { return h%d(r) + h%[2]d(r) }\n", i, i+1)
	}
	if got := show(analyze(t, text, false)); got != "nothing" {
		t.Error(got)
	}
}

// world is a checked file, as the environment of its own functions.
type world struct {
	objects   []types.Object
	functions map[int]*fields.Function
}

func (w *world) symbol(obj types.Object) int          { return slices.Index(w.objects, obj) + 1 }
func (w *world) Function(symbol int) *fields.Function { return w.functions[symbol] }

func (w *world) Closure(reflect.Value) (*fields.Function, []reflect.Value) { return nil, nil }

func (w *world) Broadcast(reflect.Value) reflect.Value { return reflect.Value{} }

func (w *world) Variable(symbol int) reflect.Value {
	return reflect.ValueOf(map[string]any{
		"limit": 40, "modes": []string{"SHIP", "AIR"}, "start": time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC),
		"config": &struct{ low int }{3}, "chosen": map[int]bool{2: true, 5: false, 9: true},
	}[w.objects[symbol-1].Name()])
}

type importer struct{}

func (importer) Import(path string) (*types.Package, error) { return stdlib.Import(path) }

func analyze(t *testing.T, rest string, changes bool) kernel.Facts {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "cell", prelude+"func f(r Row) "+rest, 0)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	pkg, err := (&types.Config{Importer: importer{}}).Check("main", fset, []*ast.File{file}, info)
	if err != nil {
		t.Fatal(err)
	}
	w := &world{functions: map[int]*fields.Function{}}
	for _, obj := range info.Defs {
		if _, isFunction := obj.(*types.Func); isFunction || obj != nil && obj.Parent() == pkg.Scope() {
			w.objects = append(w.objects, obj)
		}
	}
	source := fields.Source{Fset: fset, Info: info, Symbol: w.symbol}
	for _, d := range file.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok {
			obj, params := info.Defs[fn.Name].(*types.Func), effects.Declared(info, fn.Recv, fn.Type.Params)
			w.functions[w.symbol(obj)] = source.Translate(obj.Signature(), params, nil, fn.Body)
		}
	}
	return fields.Analyze(w.functions[w.symbol(pkg.Scope().Lookup("f"))], nil, changes, w)
}

func show(facts kernel.Facts) string {
	if len(facts.Uses) == 0 {
		return "nothing"
	}
	var reads, passes, bounds, parts []string
	for _, read := range facts.Uses[0].Reads {
		reads = append(reads, nameOf(read.Field))
	}
	if slices.Contains(reads, "*") {
		reads = []string{"*"}
	}
	for _, flow := range facts.Uses[0].Passes {
		sign := "~"
		if flow.Exact {
			sign = "="
		}
		passes = append(passes, fmt.Sprint(nameOf(flow.From), sign, flow.To))
	}
	for _, b := range facts.Bounds {
		bounds = append(bounds, fmt.Sprintf("%s %s %s", nameOf(kernel.Path(b.Field)), b.Op, showValues(b.Values)))
	}
	for _, part := range []string{
		"reads " + strings.Join(reads, " "), "passes " + strings.Join(passes, " "), "if " + strings.Join(bounds, ", "),
	} {
		if !strings.HasSuffix(part, " ") {
			parts = append(parts, part)
		}
	}
	switch {
	case facts.Harmless:
		parts = append(parts, "harmless")
	case facts.Repeatable:
		parts = append(parts, "repeatable")
	case len(parts) == 0:
		return "acts"
	}
	return strings.Join(parts, "; ")
}

func showValues(values []scan.Value) string {
	var texts []string
	for _, v := range values {
		switch {
		case v.Text != "":
			texts = append(texts, v.Text)
		case !v.Time.IsZero():
			texts = append(texts, v.Time.Format("2006"))
		default:
			texts = append(texts, fmt.Sprint(float64(v.Int)+v.Float))
		}
	}
	return strings.Join(texts, "|")
}

func nameOf(path kernel.Path) string {
	if len(path) == 0 {
		return "*"
	}
	var names []string
	t := reflect.TypeFor[row]()
	for _, step := range path {
		switch step {
		case kernel.Length:
			names = append(names, "len")
		case kernel.Elements:
			names, t = append(names, "*"), t.Elem()
		default:
			names, t = append(names, t.Field(step).Name), t.Field(step).Type
		}
	}
	return strings.Join(names, ".")
}

func TestWhichFiltersAreNothingButTheirBounds(t *testing.T) {
	for body, want := range map[string]bool{
		`return r.ID >= 5 && within(r.N, 1, limit) && !r.OK`: true,
		`return !(r.ID < 5 || r.Day.Before(start))`:          true,
		`return r.Cheap()`:                                            true,
		`return !r.Cheap()`:                                           false, // the price may be NaN
		`return r.ID > 5 && r.N%2 == 0`:                               false,
		`return r.ID == 3 || r.ID > 8`:                                false,
		`return !(r.ID > 5 && r.ID > r.N)`:                            false,
		`return r.Day.Year() == 1995`:                                 false,
		`_ = 1 / r.N; return r.ID > 5`:                                false,
		`for range r.Parts { return false }; return r.ID > 5`:         false,
		`switch r.N { case 1: return r.ID > 5 }; return false`:        false,
		`if r.N > r.ID { return r.ID > 5 }; panic("not wanted")`:      false,
		`ok := false; if r.N > r.ID { ok = r.ID > 5 }; return ok`:     false,
		`ok := r.ID > 5; for range r.Parts { ok = false }; return ok`: false,
	} {
		if got := analyze(t, "bool { "+body+" }", false).IsOnlyBounds; got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}
