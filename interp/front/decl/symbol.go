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

	Header   string   // the declaration as later cells are checked against it
	Code     string   // the declaration as units hold it; empty for a constant, and for a variable that the host keeps
	TypeText string   // of a variable
	StandIn  string   // of a variable that holds nothing and whose type has no name: a pointer that serves for it
	Path     string   // of an import
	Errors   []string // of an import from the standard library: its exported variables that are errors
	Receiver *Symbol  // of a method

	Uses       Dependencies // of Code, TypeText and Shape
	HeaderUses []*Symbol

	Predeclared     bool // sc or args
	TakesTypeScopes bool // a generic function that is also told its type arguments, for its sites
	Effects         Effects
	Fields          *fields.Function // of a function, method or site that may reach a task
	Work            Work             // of a function or method
	Shape           *Shape           // of a site
}

// Work estimates how many turns of a loop some code makes: by its constant bounds alone, and with guesses for the rest.
type Work struct{ Certain, Likely float64 }

// Shape describes the function values that a site makes.
type Shape struct {
	Pos        token.Position
	Function   string   // an expression that makes one
	Signature  string   // its type
	Parameters []string // their types
	Results    []string
	Variadic   bool
	Element    string // of the one result, if that is a slice
	Appender   string // a function like append that adds the result for an argument to a slice; may be empty
	IsTest     bool   // the one result is a bool
	// Function differs from Signature where these are set: it takes the address of a parameter in place of its value,
	// and stores its result through a last parameter in place of returning it.
	ByAddress    []bool
	StoresResult bool

	Captures    []Capture
	Prologue    string    // fetches the top-level variables that Function uses
	IsOpen      bool      // it uses type parameters, which the declarations that each value carries give meaning to
	Unavailable string    // why no unit can be made for it, or empty
	Methods     *Methods  // as of its own cell
	IsDirect    bool      // it is an operator's argument, and so sure to reach a task
	Siblings    []*Symbol // the sites of the same cell, which are compiled together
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

// Predeclare makes a variable that every shell starts with. APINames lists those in its type.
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
