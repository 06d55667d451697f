// Package fronttest takes cells through the front end, for the tests of its packages.
//
// Its Shell parses, checks and lowers each cell, and keeps the names for the next, as a session does. It runs nothing,
// so a test needs neither a tier nor the engine.
package fronttest

import (
	"fmt"
	"maps"
	"testing"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/stdlib"
	"github.com/ferro/ferro/interp/front/syntax"
)

// Shell keeps the names that its cells declare.
type Shell struct {
	Table *decl.Table
	Scope *decl.Scope

	sources source.Set
	cells   int
}

// New makes a shell that knows only sc.
func New() *Shell {
	s := &Shell{Table: decl.NewTable(), Scope: decl.NewScope()}
	s.Scope.Names["sc"] = s.Table.Predeclare("sc", "*Context"+abi.Mark, "Context")
	return s
}

// Enter checks and lowers a cell, and declares its names if that succeeds.
func (s *Shell) Enter(code string) (*check.Cell, *lower.Cell, error) {
	s.cells++
	name := fmt.Sprint("cell ", s.cells)
	parsed, err := syntax.Parse(s.sources.Add(name, code), "")
	if err != nil {
		return nil, nil, err
	}
	checked, err := check.Check(parsed, check.Options{
		Table: s.Table, Scope: s.Scope, Origin: name, Interactive: true, Import: stdlib.Import,
	})
	if err != nil {
		return nil, nil, err
	}
	lowered, err := lower.Lower(checked, s.Table, false)
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(s.Scope.Names, checked.Names)
	s.Scope.Methods = checked.Methods
	return checked, lowered, nil
}

// MustEnter is Enter for a cell that is right.
func (s *Shell) MustEnter(t testing.TB, code string) (*check.Cell, *lower.Cell) {
	t.Helper()
	checked, lowered, err := s.Enter(code)
	if err != nil {
		t.Fatalf("%s: %v", code, err)
	}
	return checked, lowered
}
