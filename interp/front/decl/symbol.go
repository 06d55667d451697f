// Package decl remembers what cells have declared, as text in which every name is unique.
//
// A reference is a name, abi.Mark and the symbol's number. The API's names have no number, and local names have 0.
// Text never changes once written, so redeclaring a name cannot affect the code that used the old one.
package decl

import (
	"go/token"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/fields"
)

// Kind is what a symbol declares.
type Kind int

// The kinds. A Site is a place where a function value is made.
const (
	Variable Kind = iota
	Constant
	Function
	Type
	Method
	Import
	Site
)

// Symbol is one declaration. Its fields do not change after its cell is lowered.
type Symbol struct {
	ID     int
	Kind   Kind
	Name   string
	Origin string // the cell or script that declared it

	Header   string  // the declaration as later cells are checked against it
	Code     string  // the declaration as units hold it; empty for a constant, and for a variable that the host keeps
	TypeText string  // of a variable
	StandIn  string  // of a variable that holds nothing and whose type has no name: a pointer that serves for it
	Path     string  // of an import
	Receiver *Symbol // of a method

	Predeclared   bool // sc or args
	TakesTypeText bool // a generic function that is also given its type arguments as text, for its sites
	Effects       Effects
	Fields        *fields.Function // of a function, method or site that may reach a task
	Work          Work             // of a function or method
	Shape         *Shape           // of a site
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

	Captures    []Capture
	Prologue    string    // fetches the top-level variables that Function uses
	IsOpen      bool      // it uses type parameters, which the declarations that each value carries give meaning to
	Unavailable string    // why no unit can be made for it, or empty
	Methods     *Methods  // as of its own cell
	IsDirect    bool      // it is an operator's argument, and so sure to reach a task
	Siblings    []*Symbol // the sites of the same cell, which are compiled together
}

// Text mentions all that the function uses.
func (s *Shape) Text() string { return s.Prologue + s.Function }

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
	mu      sync.RWMutex
	byID    map[int]*Symbol
	imports map[string]*Symbol
}

// NewTable makes an empty table.
func NewTable() *Table {
	return &Table{byID: map[int]*Symbol{}, imports: map[string]*Symbol{}}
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

// Import returns the one symbol for a package. Only the goroutine that checks and lowers cells calls it.
func (t *Table) Import(name, path string) *Symbol {
	if t.imports[path] == nil {
		s := t.New(Import, name, "")
		s.Path, s.Code = path, "import "+s.Ref()+" "+strconv.Quote(path)
		t.imports[path] = s
	}
	return t.imports[path]
}
