package check_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/front/source"
)

// Advice follows from go/types' error codes, which it does not export. Every code has a case here, so a Go release that
// changes one fails this test.
func TestAdviceForTypeErrors(t *testing.T) {
	sh := newShell(t)
	sh.MustEnter(t, `n, f, s, p, m := 1, 1.5, "", KV("a", 1), map[string]any{}
		pairs, numbered, texts := r.KeyBy(strconv.Itoa), r.Map(x => KV(x, x)), r.Map(strconv.Itoa)
		b, bad, now := sc.Broadcast(words), sc.IntAccumulator("bad"), time.Now()
		type day = Date
		func double(x int) int { return 2 * x }`)
	for _, test := range []struct{ code, want string }{
		{`wrds`, "did you mean words?"},
		{`strings.Feilds(s)`, "did you mean Fields?"},
		{`r.Cuont()`, "did you mean Count?"},
		{`s.HasPrefix("a")`, "strings.HasPrefix(s"},
		{`r.Persist(StorageLevel.OFF_HEAP)`, "MemoryOnly"},
		{`func (d Date) M() {}`, "the library's type"},
		{`func (p *Pair[K, V]) M() {}`, "the library's type"},
		{`type A = B; type B = Date; func (a A) M() {}`, "the library's type"},
		{`func (d day) M() {}`, "the library's type"},
		{`func (t time.Time) M() {}`, "the library's type"},

		{`words(0)`, "words[0]"},
		{`words[-1]`, "a[len(a)-1]"},
		{`words["a"]`, ""},
		{`p[0]`, "Key and Value"},
		{`r[0]`, "First()"},
		{`b[0]`, "b.Value()"},
		{`len(b)`, "b.Value()"},
		{`len(r)`, "r.Count()"},
		{`for x := range r {}`, "r.Collect()"},
		{`for x := range sc.Range(0, 3) {}`, "its Collect()"},
		{`int(s)`, "strconv.Atoi"},
		{`float64(s)`, "strconv.ParseFloat"},
		{`r.Reduce(max)`, "(a, b) => max(a, b)"},
		{`r.Foreach(x => { x + 1 })`, "with return"},
		{`func() { n + 1 }`, ""},
		{`texts.Filter(s => strconv.ParseBool(s))`, "in a block"},
		{`func g() (int, int, error) { return strconv.Atoi(s) }`, ""},
		{`x, y := r.RandomSplit([]float64{1, 1}, 1)`, "parts[0]"},
		{`x := None`, "an Option has OK"},

		{`strings.Split(s, ',')`, `","`},
		{`s = ','`, `","`},
		{`[]string{'a'}`, `"a"`},
		{`math.Sqrt(n)`, "float64(n)"},
		{`var x float64 = n`, "float64(n)"},
		{`func g() float64 { return n }`, "float64(n)"},
		{`struct{ X float64 }{X: n}`, "float64(n)"},
		{`r.SortBy(x => x, false)`, "SortByDesc"},

		{`n * 1.5`, "float64(n)"},
		{`f + n`, "float64(n)"},
		{`f += n`, "float64(n)"},
		{`r.Map(x => 0.5).Aggregate(0, (a, x) => a + x, (a, b) => a + b)`, "write 0.0"},
		{`"n" + n`, "fmt.Sprint(n)"},
		{`s == 1`, "fmt.Sprint(n)"},
		{`m["n"] + 1`, ".(float64)"},
		{`numbered.Map(x => x + 1)`, "Key and Value"},
		{`bad += 1`, "Add(1)"},
		{`bad++`, "Add(1)"},
		{`now > "2026"`, "Before, After"},
		{`T{} < T{}`, "by a field"},
		{`Some(1) + 1`, "OrElse"},
		{`MustDecimal("1") > 1`, "Cmp"},

		{`r.Take()`, "it takes"},
		{`r.Take(1, 2)`, ":doc Take"},
		{`r.Take(double())`, "in call to double"},
		{`strings.Split(s)`, ":doc strings.Split"},
		{`r.Fold(0)((a, b) => a + b)`, "Fold(zero, f)"},
		{`r.Summarize(x => struct{N: agg.Count(x)})`, "CountIf"},
		{`texts.Summarize(x => struct{N: agg.Sum(x)})`, "string does not satisfy Numeric\nthis takes integers"},
		{`sc.CSVFile("a")`, "sc.CSVFile[Row](path)"},
		{`sc.EmptyRDD()`, "sc.EmptyRDD[int]"},
		{`sc.Parallelize(1, 2)`, "[]int{"},
		{`sc.Parallelize(m)`, "KV(k, v)"},
		{`texts.Map(strconv.Atoi)`, "y, err := strconv.Atoi(x)"},
		{`r.Foreach(fmt.Println)`, "x => fmt.Println(x)"},
		{`r.FlatMap(double)`, "write Map"},
		{`r.FlatMap(x => x)`, "write Map"},
		{`r.FlatMap(strings.Fields)`, ""},
		{`r.MapPartitions(rows => len(rows))`, "gives a slice"},
		{`pairs.Join(numbered)`, "keys of one type"},
		{`pairs.Join(r)`, "KeyBy"},
		{`r.Union(texts)`, "elements of one type"},
	} {
		_, _, err := sh.Enter(test.code)
		failure, ok := errors.AsType[*source.Error](err)
		if !ok {
			t.Errorf("%s gave %v", test.code, err)
		} else if !strings.Contains(failure.Message+"\n"+failure.Hint, test.want) || test.want == "" && failure.Hint != "" {
			t.Errorf("%s gave %q with the hint %q, want %q", test.code, failure.Message, failure.Hint, test.want)
		}
	}
}
