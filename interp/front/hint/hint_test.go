package hint_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/front/hint"
)

var known = []string{"ReduceByKey", "Reduce", "Map", "Max", "Count", "counts", "x", "_", "größe", "Km"}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{
		"reduceByKey": "ReduceByKey", "reduce_by_key": "ReduceByKey", "ReduseByKy": "ReduceByKey",
		"Mpa": "Map", "Cuont": "Count", "conuts": "counts", "grösse": "größe", "X": "x",
		"Kn": "Km", "am": "", "y": "", "Filter": "", "": "", "__": "",
	} {
		if got := hint.Nearest(name, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestForName(t *testing.T) {
	for name, want := range map[string]string{
		"reduceByKey": "write ReduceByKey", "flat_map": "write FlatMap", "True": "write true",
		"println": "write fmt.Println(x)", "ReduceByKey": "", "total": "",
	} {
		if got := hint.ForName(name); got != want {
			t.Errorf("ForName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestForSyntaxSpellsHabits(t *testing.T) {
	for line, want := range map[string]string{
		`val lines = sc.textFile("a")`:  "lines := …",
		`r.reduceByKey(_ + _)`:          "(a, b) => a + b",
		`r.Filter(_ > 3)`:               "x => x > 3",
		`r.map(lambda x: x + 1)`:        "x => …",
		`r.reduce(lambda a, b: a + b)`:  "(a, b) => …",
		`r.Map(p => p._1)`:              "Key and Value",
		`def twice(x):`:                 "func twice(",
		`case class Trip(km: Int)`:      "type Trip struct",
		`r.map { case (k, v) => k }`:    "Map((k, v) => …)",
		`r.Map(w => (w, 1))`:            "KV(w, 1)",
		`sc.parallelize(1 to 10)`:       "sc.Range(1, 10+1)",
		`sc.parallelize(range(10))`:     "sc.Range(0, 10)",
		`sc.Parallelize([1, 2, 3])`:     "[]int{1, 2, 3}",
		`sc.TextFile('a.txt')`:          `"a.txt"`,
		`for w in words:`:               "for _, w := range",
		`r.map(x => x)`:                 ".Map(",
		`from pyspark import SparkConf`: "no import",
	} {
		if got := hint.ForSyntax(line); !strings.Contains(got, want) {
			t.Errorf("ForSyntax(%q) = %q, want it to contain %q", line, got, want)
		}
	}
}

func TestForMistake(t *testing.T) {
	for _, c := range []struct{ message, line, want string }{
		{"undefined: lines", `lines = sc.TextFile("a")`, "lines := …"},
		{"undefined: a", `a == 1`, ""},
		{"undefined: b", `a = b + 1`, ""},
		{"undefined: ls", `!ls -l`, ":sh ls -l"},
		{"undefined: cat", `cat := dog`, ""},
		{"illegal character U+003F '?'", `r.Map?`, ":doc r.Map"},
		{"syntax error", `%time r.Count()`, ":time"},
		{"syntax error", `select * from trips`, "no SQL"},
		{"invalid operation: cannot call a (variable of type []string): []string is not a function",
			`r.Map(a => a(0))`, "a[0]"},
		{"cannot index p (variable of struct type Pair[string, int])", `p[0]`, "Key and Value"},
		{"invalid argument: r (variable of struct type RDD[int]) for built-in len", `len(r)`, "r.Count()"},
		{"cannot use ',' (untyped rune constant 44) as string value in argument to f", `f(',')`, `","`},
		{"1.5 (untyped float constant) truncated to int", `n * 1.5`, "float64(n)"},
		{"y + 1 (value of type int) is not used", `r.Map(x => { y + 1 })`, "return"},
		{"not enough arguments in call to Fold", `r.Fold(0)((a, b) => a + b)`, "Fold(zero, f)"},
		{"not enough arguments in call to Sample", `r.Sample(false, 0.1)`, ":doc Sample"},
		{`invalid operation: t.Day > "2026" (mismatched types time.Time and untyped string)`, `t.Day > "2026"`, "t.After("},
		{"in call to CSVFile, cannot infer T", `sc.CSVFile("a")`, "sc.CSVFile[Row](path)"},
		{"in call to Map, type func(s string) (int, error) of strconv.Atoi does not match inferred type",
			`r.Map(strconv.Atoi)`, "y, err := strconv.Atoi(x)"},
		{"in call to Foreach, type func(a ...any) (n int, err error) of fmt.Println does not match",
			`r.Foreach(fmt.Println)`, "x => fmt.Println(x)"},
		{"in call to Parallelize, cannot infer T", `sc.Parallelize(1, 2)`, "[]int{"},
		{"in call to FlatMap, type func(x int) int of f does not match inferred type func(int) []U for func(T) []U",
			`r.FlatMap(f)`, "write Map"},
		{`invalid operation: m["n"] + 1 (mismatched types any and untyped int)`, `m["n"] + 1`, ".(float64)"},
		{"cannot index b (variable of struct type Shared[map[string]int])", `b["a"]`, "b.Value()"},
		{"invalid operation: bad += 1 (mismatched types Accumulator[int] and untyped int)", `bad += 1`, "Add(1)"},
		{"in call to FlatMap, type func(s string) []string of f does not match inferred type func(int) []U for func(T) []U",
			`r.FlatMap(f)`, ""},
		{"in call to MapPartitions, type func(it []P) int of f does not match inferred type func([]P) []U for func([]T) []U",
			`r.MapPartitions(f)`, "gives a slice"},
		{"assignment mismatch: 2 variables but RandomSplit returns 1 value", `a, b := r.RandomSplit(w, 1)`, "parts[0]"},
		{"in call to Parallelize, type map[string]int of m does not match []T (cannot infer T)",
			`sc.Parallelize(m)`, "KV(k, v)"},
		{"in call to Join, type RDD[Pair[int, int]] of b does not match inferred type RDD[Pair[string, " +
			"W]] for RDD[Pair[K, W]]", `a.Join(b)`, "keys of one type"},
		{"in call to Join, type RDD[int] of b does not match RDD[Pair[K, W]] (cannot infer W)", `a.Join(b)`, "KeyBy"},
		{"in call to Union, type RDD[Trip] of b does not match inferred type RDD[int] for RDD[T]",
			`a.Union(b)`, "elements of one type"},
		{"invalid operation: x + 1 (mismatched types Pair[int, int] and untyped int)", `r.Map(x => x + 1)`, "Key and Value"},
		{"cannot range over Range(…) (value of struct type RDD[int])", `for x := range sc.Range(0, 3) {}`, "its Collect()"},
		{"syntax error", `r.Map(l => (l, len(l)))`, "KV("},
		{"syntax error", `r.Map(w => (w, 1)).ReduceByKey(_ + _)`, "KV(w, 1)"},
		{`invalid operation: "n" + n (mismatched types untyped string and int)`, `"n" + n`, "fmt.Sprint(n)"},
		{"syntax error", `r.Map(x => x > 1 ? 1 : 0)`, "no expression"},
		{"syntax error", `r.Map(x => 1 if x else 0)`, "no expression"},
		{"syntax error", `r.Filter(l => "a" in l)`, "strings.Contains"},
		{"syntax error", `sc.CSVFile[T]("a", header=True)`, "no names"},
	} {
		if got := hint.ForMistake(c.message, c.line); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestImproveKnowsAnAssignmentToANewName(t *testing.T) {
	for own, want := range map[string]string{
		"did you mean RDD?": "a new name is declared with rdd := …",
		"did you mean rd?":  "did you mean rd? If not, a new name is declared with rdd := …",
	} {
		if got := hint.Improve(own, "undefined: rdd", "rdd = f()"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestForSyntaxLeavesGoAlone(t *testing.T) {
	for _, line := range []string{
		`val := 3`, `val = 4`, `def := f(x)`, `s := "val x = lambda y: _ + _"`, `x := 1 // this and that`,
		`r.Map((_, v) => v)`, `r.Map(_ => 1)`, `f('a', 'b', '\n', '\u00e9')`, `m := map[string][]int{}`,
		`#!/usr/bin/env ferro`,
		`p := Pair[string, int]{}`, `for _, x := range xs {`, `import "fmt"`, `r.Map(x => (x + 1) * 2)`,
	} {
		if got := hint.ForSyntax(line); got != "" {
			t.Errorf("ForSyntax(%q) = %q, want nothing", line, got)
		}
	}
}

func FuzzNearestIgnoresOrder(f *testing.F) {
	f.Add("Maz")
	reversed := slices.Clone(known)
	slices.Reverse(reversed)
	f.Fuzz(func(t *testing.T, name string) {
		got := hint.Nearest(name, known)
		if other := hint.Nearest(name, reversed); got != other || got != "" && !slices.Contains(known, got) {
			t.Errorf("Nearest(%q) = %q, and %q from the reversed list", name, got, other)
		}
	})
}
