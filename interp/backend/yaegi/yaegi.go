// Package yaegi is the interpreted tier: it runs a unit in yaegi exactly as the Go compiler would, or refuses it.
//
// yaegi gets many corners of Go wrong, so it is never given the user's code. Prepare type-checks the unit, fixes its
// order of evaluation (package order), builds its SSA form, and translates that into a small subset of Go (package
// emit). The subset works on the memory layouts of compiled Go (package layout), and calls compiled helpers for all
// else (package support). Load gives the result to a fresh interpreter.
//
// So the two tiers can share values. Whatever cannot be reproduced exactly is a Refusal, and never an approximation.
// docs/interpreter.md has the details, and lists what needs the compiler.
package yaegi

import (
	"fmt"
	"go/token"
	"reflect"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/emit"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/layout"
)

// Refusal says that a unit needs the compiler.
type Refusal struct {
	Pos token.Position
	// Why is the reason, and Instead is another way to write it.
	Why, Instead string
}

func (r *Refusal) Error() string {
	text := fmt.Sprintf("this needs the Go compiler: %s; instead, %s", r.Why, r.Instead)
	if r.Pos.IsValid() {
		return r.Pos.String() + ": " + text
	}
	return text
}

// Program is a unit that the interpreter accepts. It may be loaded any number of times, concurrently too.
type Program struct {
	normal   *emit.Program
	isolated *Refusal
}

// Isolated returns the reason, or nil, why the program's values must not be passed to compiled units or be hashed by
// the host. They may still be passed to other programs of the same Universe.
func (p *Program) Isolated() *Refusal { return p.isolated }

// Types returns the program's own types, under keys that are the same in every process. The exposed ones are those
// whose methods have code, and so can be called through interfaces once the program is linked.
func (p *Program) Types() (all map[string]reflect.Type, exposed map[reflect.Type]bool) {
	return p.normal.Types, p.normal.Exposed
}

// Universe is a set of programs that agree on types. Two of them mean the same type if they give it the same name,
// structure and methods, and then the methods' code is that of the program that was linked last.
// The zero value is ready for use.
type Universe struct{ types layout.Universe }

var shared Universe

// Prepare prepares a unit in a Universe that the whole process shares.
func Prepare(source string) (*Program, error) { return shared.Prepare(source) }
