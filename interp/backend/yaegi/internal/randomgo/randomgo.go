// Package randomgo writes random, well-typed Go functions, for tests that compare the interpreter with the compiler.
//
// A function depends only on its seed. It always ends, and returns a text that records all that it did, including any
// panic. Compiled, it always returns the same text, so any difference in the interpreter is a fault.
package randomgo

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Prelude is what the functions need, after the package clause.
const Prelude = `
import "fmt"

type point struct { x int; y float64; name string }
type shape struct { point; tags [3]uint8; next *point }
type level int16

func (p point) sum(n int) int { p.x += n; return p.x + len(p.name) }
func (p *point) bump(n int) int { p.x += n; return p.x }
func (l level) String() string { return fmt.Sprint("L", int(l)) }

func swap[A, B any](a A, b B) (B, A) { return b, a }
func pick[T any](c bool, a, b T) T { if c { return a }; return b }
func cut(s string) string { return s[:min(len(s), 12)] }
func whole(f float64) int { if f > -1e9 && f < 1e9 { return int(f) }; return 0 }
func upTo(n int) func(func(int) bool) {
	return func(yield func(int) bool) { for i := 0; i < n && yield(i); i++ {} }
}
`

var (
	integers = []string{"int", "int", "int8", "uint8", "level", "uint16", "int32", "uint32", "int64", "uint64"}
	floats   = []string{"float64", "float32"}
	allTypes = append(append([]string{
		"string", "string", "bool", "[]int", "map[string]int", "point", "*point", "shape", "[3]uint8", "any", "func() int",
	}, integers...), floats...)
)

type variable struct {
	name, typ string
	readOnly  bool
}

type generator struct {
	*rand.Rand
	scope  []variable
	names  int
	loops  []string // the labels of the enclosing loops
	result string   // of the enclosing function; empty if the function may not return early
	budget int      // statements left
}

// Function returns `func name() (out string)`. It always ends, and out records all that it did, including any panic.
func Function(name string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), budget: 25}
	var text strings.Builder
	fmt.Fprintf(&text, "func %s() (out string) {\n", name)
	var shown []string
	for _, typ := range allTypes {
		v := g.declare(typ)
		fmt.Fprintf(&text, "var %s %s = %s\n_ = %[1]s\n", v, typ, g.literal(typ))
		// A variable that is never captured stays in a register, and so is translated differently.
		if isPrintable(typ) && g.IntN(3) == 0 {
			shown = append(shown, v)
		}
	}
	fmt.Fprintf(&text, "defer func() { out += fmt.Sprintln(recover(), %s) }()\n", strings.Join(shown, ", "))
	for g.budget > 0 {
		text.WriteString(g.statement(0))
	}
	for _, v := range g.scope {
		if isPrintable(v.typ) {
			fmt.Fprintf(&text, "out += fmt.Sprintln(%s)\n", v.name)
		}
	}
	return text.String() + "return out\n}\n"
}

// isPrintable is false where an address would be printed.
func isPrintable(typ string) bool { return typ != "shape" && typ != "func() int" }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(typ string) string {
	g.scope = append(g.scope, variable{name: g.fresh("v"), typ: typ})
	return g.scope[len(g.scope)-1].name
}

func (g *generator) counter() string {
	g.scope = append(g.scope, variable{g.fresh("i"), "int", true})
	return g.scope[len(g.scope)-1].name
}

func (g *generator) variable(typ string, toWrite bool) string {
	var names []string
	for _, v := range g.scope {
		if v.typ == typ && (!toWrite || !v.readOnly) {
			names = append(names, v.name)
		}
	}
	return g.oneOf(names...)
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand replaces each «directive» of a template, from left to right.
func (g *generator) expand(template string, directive func(string) string) string {
	var text strings.Builder
	for {
		before, rest, found := strings.Cut(template, "«")
		text.WriteString(before)
		if !found {
			return text.String()
		}
		var name string
		name, template, _ = strings.Cut(rest, "»")
		text.WriteString(directive(name))
	}
}
