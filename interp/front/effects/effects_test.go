package effects_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/internal/fronttest"
)

const declarations = `
import ("io"; "sync/atomic")
type Row struct{ N int; Tags []int }
type Counter struct{ mu sync.Mutex; n int; byKey map[int][]int }
type Failure struct{ Code int }
func (f *Failure) Error() string { return "failure" }
func (c *Counter) add(x int) { c.mu.Lock(); defer c.mu.Unlock(); c.n += x }
func (c *Counter) next() int { c.n++; return c.n }
func (c *Counter) memo(k int) []int {
	c.mu.Lock(); defer c.mu.Unlock()
	if c.byKey[k] == nil { c.byKey[k] = []int{k} }
	return c.byKey[k]
}
var (
	m map[int]int; lists map[int][]int; buf []int; grid [][]int; c *Counter; text bytes.Buffer; total atomic.Int64
	w io.Writer; score func([]int) int; ErrBad error; ErrPointer *Failure; shared Shared[[]int]
)
func set(into []int, x int) { into[0] = x }
func setOwn(into []int, x int) { into = make([]int, 1); into[0] = x }
func even(n int) { if n > 0 { odd(n - 1) } }
func odd(n int) { m[n]++; even(n - 1) }
`

// describe gives a use as words, in a fixed order.
func describe(use decl.Use) string {
	var words []string
	for word, holds := range map[string]bool{
		"writes": use.Writes, "overwrites": use.Overwrites, "escapes": use.Escapes,
		"lost": use.Store.IsValid() && !use.Reads, "sentinel": use.IsSentinel,
	} {
		if holds {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func newShell(t *testing.T) *fronttest.Shell {
	sh := fronttest.New()
	sh.MustEnter(t, declarations)
	return sh
}

// effectsOf reads the body of a function of x and row, whose result is r.
func effectsOf(t *testing.T, sh *fronttest.Shell, body string) decl.Effects {
	t.Helper()
	sh.MustEnter(t, "func f(x int, row Row) (r any) { "+body+"; return }")
	return sh.Scope.Names["f"].Effects
}

func TestWhatAFunctionDoesWithAVariable(t *testing.T) {
	sh := newShell(t)
	for _, test := range []struct{ body, variable, want string }{
		{"r = m[x]", "m", ""},
		{"r = lists[x]", "lists", "escapes"},
		{"r = slices.Clone(lists[x])", "lists", ""},

		// A reused buffer, and the ways to use one without returning it.
		{"buf[0] = x; r = buf", "buf", "escapes overwrites writes"},
		{"r = Row{Tags: append(buf[:0], x)}", "buf", "escapes overwrites writes"},
		{"set(buf, x); r = &Row{Tags: buf}", "buf", "escapes overwrites writes"},
		{"text.Reset(); r = text.Bytes()", "text", "escapes overwrites writes"},
		{"text.Reset(); fmt.Fprint(&text, row); r = text.String()", "text", "overwrites writes"},
		{"buf[0] = x; r = slices.Clone(buf)", "buf", "overwrites writes"},
		{"r = append([]int(nil), append(buf[:0], x)...)", "buf", "overwrites writes"},

		// A memo never changes what it has returned.
		{"if lists[x] == nil { lists[x] = []int{x} }; r = lists[x]", "lists", "escapes writes"},
		{"r = c.memo(x)", "c", "escapes writes"},

		// Filling new memory with captured values does not write to those.
		{"var out [][]int; out = append(out, grid[x]); r = out", "grid", "escapes"},
		{"out := &Row{}; out.Tags = grid[x]; r = out", "grid", "escapes"},
		{"out := [][]int{grid[x]}; slices.Reverse(out); r = out", "grid", "escapes"},
		{"out := [][]int{grid[x]}; out[0][0] = 1; r = out", "grid", "escapes overwrites writes"},
		{"out := make([]int, 1); if x > 0 { out = buf }; out[0] = x", "buf", "overwrites writes"},
		{"out := make([]int, 1); p := &out; *p = buf; out[0] = x", "buf", "overwrites writes"},

		// Lost writes.
		{"m[x] = x", "m", "lost writes"},
		{"m[x]++", "m", "lost writes"},
		{"m[x] = max(m[x], x) + 1", "m", "lost writes"},
		{"lists[x] = append(lists[x], x)", "lists", "lost overwrites writes"},
		{"delete(m, x)", "m", "lost writes"},
		{"line := grid[x]; line[0] += x", "grid", "lost overwrites writes"},
		{"set(buf, x)", "buf", "lost overwrites writes"},
		{"c.add(x)", "c", "lost overwrites writes"},
		{"even(x)", "m", "lost writes"},
		{"total.Add(1)", "total", "lost overwrites writes"},
		{"fmt.Fprintln(&text, x)", "text", "lost overwrites writes"},

		// Writes that are read, or may be, or that may not reach the variable.
		{"m[x]++; r = len(m)", "m", "writes"},
		{"m[x] = m[x-1]", "m", "writes"},
		{"m[m[x]] = 1", "m", "writes"},
		{"r = c.next()", "c", "overwrites writes"},
		{"r = total.Add(1)", "total", "overwrites writes"},
		{"fmt.Fprintln(w, x)", "w", "overwrites writes"},
		{"setOwn(buf, x)", "buf", "overwrites writes"},
		{"line := grid[x]; line[0] = x; r = line[1]", "grid", "overwrites writes"},

		// Functions and errors are not buffers.
		{"r = KV(row, score(row.Tags))", "score", ""},
		{"p := &Row{}; q := p; q.N = 1; r = []any{q, ErrBad}", "ErrBad", ""},
		{"r = ErrPointer", "ErrPointer", "escapes sentinel"},
	} {
		found := effectsOf(t, sh, test.body)
		if got := describe(found.Variables[sh.Scope.Names[test.variable]]); got != test.want {
			t.Errorf("%s: %s has the use %q, want %q", test.body, test.variable, got, test.want)
		}
	}
}

func TestWhatAFunctionDoesWithItsArgument(t *testing.T) {
	sh := newShell(t)
	for body, want := range map[string]string{
		"r = row.N + len(row.Tags)":                     "",
		"row.N++; r = row.N":                            "",
		"r = fmt.Sprint(row)":                           "",
		"r = row":                                       "escapes",
		"r = row.Tags[1:]":                              "escapes",
		"r = row.Tags[0]; row.Tags[0]++":                "overwrites writes",
		"sort.Ints(row.Tags)":                           "overwrites writes",
		"func() { tags := row.Tags; clear(tags[:]) }()": "lost overwrites writes",
		"for range row.Tags { score(row.Tags) }":        "escapes overwrites writes",
	} {
		if got := describe(effectsOf(t, sh, body).Parameters[1]); got != want {
			t.Errorf("%s: the use is %q, want %q", body, got, want)
		}
	}
}

func TestBroadcastsAreWrittenToOnlyThroughTheirValue(t *testing.T) {
	sh := newShell(t)
	for body, want := range map[string]string{
		"buf[0] = shared.Value()[x]":            "",
		"r = shared.Value()":                    "escapes",
		"set(shared.Value(), x)":                "overwrites writes",
		"value := shared.Value; value()[0] = 1": "overwrites writes",
	} {
		if got := describe(effectsOf(t, sh, body).Broadcasts); got != want {
			t.Errorf("%s: the use is %q, want %q", body, got, want)
		}
	}
}

func TestWhatCannotBeDoneTwice(t *testing.T) {
	sh := newShell(t)
	for body, want := range map[string]bool{
		"r = strings.Repeat(`a`, x)": false, "r = KV(x, Some(x))": false,
		"fmt.Println(x)": true, "os.Remove(`a`)": true, "defer set(nil, x)": true, "go set(nil, x)": true,
	} {
		if got := effectsOf(t, sh, body).Acts; got != want {
			t.Errorf("%s: Acts is %t", body, got)
		}
	}
}

func TestWhatKeepsAFunctionFromATask(t *testing.T) {
	sh := newShell(t)
	for body, want := range map[string]string{
		"buf = nil": "assigns to buf", "r = sc.Master()": "uses sc, which is the context",
	} {
		if faults := effectsOf(t, sh, body).Faults; len(faults) != 1 || !strings.Contains(faults[0].Message, want) {
			t.Errorf("%s: the faults are %v", body, faults)
		}
	}
}
