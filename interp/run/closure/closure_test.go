package closure_test

import (
	"slices"
	"testing"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/internal/shelltest"
	"github.com/ferro/ferro/interp/run/closure"
)

const declarations = `
r, counts, table := sc.Range(0, 1), []int{0}, []int{7}
type Holder struct{ Counts []int }
holder := &Holder{counts}
func pair() (set, get func(int) int) {
	last := new(int)
	return func(x int) int { *last = x; return *last }, func(int) int { return *last }
}
set, get := pair()
functions := map[string]func(int) int{"get": get}
sameFunctions := functions
`

func TestTheFunctionsOfATaskShareItsCopy(t *testing.T) {
	for name, expression := range map[string]string{
		"one variable":                  "r.Map(x => { counts[0] = x; return 0 }).Map(_ => counts[0])",
		"two ways to one slice":         "r.Map(x => { counts[0] = x; return 0 }).Map(_ => holder.Counts[0])",
		"the reader comes first":        "r.Map(x => { holder.Counts[0] = x; return 0 }).Map(_ => counts[0])",
		"a local variable":              "r.Map(set).Map(get)",
		"a function in a map":           "r.Map(x => set(x)).Map(x => functions[`get`](x))",
		"a map that was copied earlier": "r.Map(x => set(x) + len(functions)).Map(x => sameFunctions[`get`](x))",
	} {
		t.Run(name, func(t *testing.T) {
			closures := shelltest.Closures(t, declarations, expression)
			writer, reader := closures[0], closures[1]
			task, other := shelltest.NewTask(closures), shelltest.NewTask(closures)
			task.Call(t, reader, 0)
			task.Call(t, writer, 5)
			if own, others := task.Call(t, reader, 0), other.Call(t, reader, 0); own != 5 || others != 0 {
				t.Errorf("the task reads %d and another reads %d, want 5 and 0", own, others)
			}
		})
	}
}

func TestOnlyWhatIsWrittenToIsPrivate(t *testing.T) {
	closures := shelltest.Closures(t, declarations,
		"r.Map(x => { counts[0] += table[0]; return counts[0] }).Map(x => table[0])")
	written := slices.DeleteFunc(closures[0].Uses(), func(use kernel.Use) bool { return !use.Writes })
	read := closures[1].Uses()
	if len(written) != 1 || len(read) != 1 || read[0].Writes || read[0].Region == written[0].Region {
		t.Errorf("the first function writes to %v, and the second uses %v", written, read)
	}
}

func TestWhatAFuncValueReturnsEscapesFromItsCaller(t *testing.T) {
	closures := shelltest.Closures(t, declarations+"find := func(int) []int { return table }",
		"r.Map(x => len(find(x))).Map(x => find(x)).Map(_ => { find(0)[0]++; return 0 })")
	for i, want := range []kernel.Use{{}, {Escapes: true}, {Writes: true, Overwrites: true}} {
		uses := closures[i].Uses()
		last := slices.MaxFunc(uses, func(a, b kernel.Use) int { return int(a.Region - b.Region) }) // table's
		if last.Region = 0; last != want {
			t.Errorf("function %d has the uses %+v, want %+v for table", i, uses, want)
		}
	}
}

func TestSizeOfNamesEachVariableOnce(t *testing.T) {
	closures := shelltest.Closures(t, declarations+"func at(i int) int { return table[i] }",
		"r.Map(x => at(x) + table[0] + get(x))")
	size, _ := closure.SizeOf(closures[0])
	var names []string
	for _, captured := range size.Captures {
		names = append(names, captured.Name)
	}
	if !slices.Equal(names, []string{"table", "get", "last"}) || size.Code == 0 {
		t.Errorf("got %+v", size)
	}
}
