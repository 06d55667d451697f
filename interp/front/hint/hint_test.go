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

func TestForUnparsed(t *testing.T) {
	for line, want := range map[string]string{
		`!ls -l`:                                ":sh ls -l",
		`r.Map?`:                                ":doc r.Map",
		`%time r.Count()`:                       ":time",
		`select * from trips`:                   "no SQL",
		`r.Map(l => (l, len(l)))`:               "KV(",
		`r.Map(w => (w, 1)).ReduceByKey(_ + _)`: "KV(w, 1)",
		`r.Map(x => x > 1 ? 1 : 0)`:             "no expression",
		`r.Map(x => 1 if x else 0)`:             "no expression",
		`r.Filter(l => "a" in l)`:               "strings.Contains",
		`sc.CSVFile[T]("a", header=True)`:       "no names",
	} {
		if got := hint.ForUnparsed(line); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestImproveLeavesOtherUndefinedNamesAlone(t *testing.T) {
	for line, undefined := range map[string]string{`a == 1`: "a", `a = b + 1`: "b", `cat := dog`: "dog"} {
		if got := hint.Improve("", undefined, line); got != "" {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

func TestImproveKnowsAnAssignmentToANewName(t *testing.T) {
	for own, want := range map[string]string{
		"":                  "a new name is declared with rdd := …",
		"did you mean RDD?": "a new name is declared with rdd := …",
		"did you mean rd?":  "did you mean rd? If not, a new name is declared with rdd := …",
	} {
		if got := hint.Improve(own, "rdd", "rdd = f()"); got != want {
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
