// Package decl remembers what cells have declared, as text in which every name is unique, and assembles units of it.
//
// A name in that text is the user's name, abi.Mark and the symbol's number. The API's names have no number, and local
// names have 0. Each symbol lists the symbols that its text uses, so a unit is some code with all that those lists lead
// to. Text never changes once written, so declaring a name again cannot affect the code that used the old one.
package decl

import (
	"go/token"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/fields"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// Kind is what a symbol declares.
type Kind int

// The kinds.
const (
	Variable Kind = iota
	Constant
	Function
	Type
	Method
	Import
	Site      // a place where a function value is made
	TypeScope // declarations of aliases, in TypeText, that give a generic function's sites their type arguments
)

// Symbol is one declaration. Its fields do not change after its cell is lowered.
type Symbol struct {
	ID     int
	Kind   Kind
	Name   string
	Origin string // the cell or script that declared it

	Header   string   // The declaration without a body, which later cells are checked against.
	Code     string   // The declaration in a unit. Constants and variables that the host keeps have none.
	TypeText string   // of a variable
	StandIn  string   // For a zero-size variable whose type has no name, a pointer to use as its address.
	Path     string   // of an import
	Errors   []string // of an import from the standard library: its exported variables that are errors
	Receiver *Symbol  // of a method

	Uses       Dependencies // What Code, TypeText and Shape refer to.
	HeaderUses []*Symbol

	Predeclared     bool // It is sc or args.
	TakesTypeScopes bool // It is a generic function with a hidden parameter for its sites' type arguments.
	Effects         Effects
	Fields          *fields.Function // of a function, method or site that may reach a task
	Work            Work             // of a function or method
	Shape           *Shape           // of a site
}

// Work estimates how many loop iterations some code runs. Certain counts only loops with constant bounds, and Likely
// adds guesses for the others.
type Work struct{ Certain, Likely float64 }

// Shape describes the function values that a site makes.
type Shape struct {
	Pos        token.Position
	Function   string   // A Go expression whose value is the function.
	Signature  string   // The function's type.
	Parameters []string // The types of its parameters.
	Results    []string
	Variadic   bool
	Element    string // The element type of the only result, if that is a slice.
	Appender   string // If set, a function that appends the result for an argument to a given slice.
	IsTest     bool   // The only result is a bool.
	// Function differs from Signature where these are set: it takes the address of a parameter in place of its value,
	// and stores its result through a last parameter in place of returning it.
	ByAddress    []bool
	StoresResult bool

	Captures    []Capture
	Prologue    string    // Statements that fetch the top-level variables that Function uses.
	IsOpen      bool      // It uses type parameters, so each function value carries its type scopes.
	Unavailable string    // Why the function cannot go to a task, or empty if it can.
	Methods     *Methods  // The methods as they were after the site's own cell.
	IsDirect    bool      // It is an operator's argument, and so is sure to reach a task.
	Siblings    []*Symbol // The sites of the same cell, which are compiled together.
}

// Capture is a local variable that a site's function uses. Function has it as a pointer named Ref.
type Capture struct {
	Name, Ref, TypeText string
}

// Ref is the symbol's unique name.
func (s *Symbol) Ref() string { return s.Name + abi.Mark + strconv.Itoa(s.ID) }

// lastID is shared by all shells of a process, because plugins identify a type by its name alone.
var lastID atomic.Int64

// Table finds symbols by number. It is safe for concurrent use.
type Table struct {
	mu   sync.RWMutex
	byID map[int]*Symbol

	// Only the goroutine that checks and lowers cells uses these.
	imports, typeScopes map[string]*Symbol
}

// NewTable makes an empty table.
func NewTable() *Table {
	return &Table{byID: map[int]*Symbol{}, imports: map[string]*Symbol{}, typeScopes: map[string]*Symbol{}}
}

// New makes a symbol.
func (t *Table) New(kind Kind, name, origin string) *Symbol {
	s := &Symbol{ID: int(lastID.Add(1)), Kind: kind, Name: name, Origin: origin}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byID[s.ID] = s
	return s
}

// ByID returns the symbol of that number, or nil.
func (t *Table) ByID(id int) *Symbol {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byID[id]
}

// Predeclare makes a variable that every shell starts with. APINames lists the API's names that its type mentions.
func (t *Table) Predeclare(name, typeText string, apiNames ...string) *Symbol {
	v := t.New(Variable, name, "")
	v.TypeText, v.Header, v.Predeclared = typeText, "var "+v.Ref()+" "+typeText, true
	v.Uses.AddAPI(apiNames...)
	return v
}

// Import returns the one symbol for a package.
func (t *Table) Import(name, path string) *Symbol {
	if t.imports[path] == nil {
		s := t.New(Import, name, "")
		s.Path, s.Code = path, "import "+s.Ref()+" "+strconv.Quote(path)
		if pkg, err := stdlib.Import(path); err == nil { // a module's library names its own errors
			s.Errors = stdlib.Errors(pkg)
		}
		t.imports[path] = s
	}
	return t.imports[path]
}

// TypeScope returns the one symbol for some declarations of aliases.
func (t *Table) TypeScope(text string, uses Dependencies) *Symbol {
	if t.typeScopes[text] == nil {
		s := t.New(TypeScope, "", "")
		s.TypeText, s.Uses = text, uses
		t.typeScopes[text] = s
	}
	return t.typeScopes[text]
}
