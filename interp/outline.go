package interp

import (
	"cmp"
	"context"
	"go/ast"
	"strconv"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// NextResult is the name that the next bare expression will get.
func (s *Session) NextResult() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return "res" + strconv.Itoa(s.nextResult)
}

// Result is a value of a bare expression, which the shell names and echoes.
type Result struct {
	Name, Type string
	Statement  int // which of the cell's bare expressions, counting from 0
}

// Outline declares a text's names as Check does, and lists the results that running it would give.
func (s *Session) Outline(name, code string, mode Mode) (results []Result, err error) {
	if err := s.importAll(context.Background(), name, code, mode, toCheck); err != nil {
		return nil, err
	}
	lead := s.Lead(code)
	var c *cell
	err = s.accept(context.Background(), name, code, mode, func(accepted *cell) error {
		c = cmp.Or(c, accepted) // Any later one was held, and has no results.
		s.conclude(accepted, true)
		return nil
	})
	if err != nil || c == nil {
		return nil, err
	}
	// The checker has rewritten the first tree.
	parsed, err := syntax.Parse(&source.Text{Key: "/outline", Content: code}, lead)
	if err != nil {
		return nil, err
	}
	for _, binding := range c.Bindings {
		if !binding.IsResult {
			continue
		}
		result := Result{binding.Variable.Name(), check.Show(s.table, binding.Variable.Type()), -1}
		at := c.Fset.Position(binding.Variable.Pos())
		for _, item := range parsed.Items {
			start := parsed.Fset.Position(item.Pos())
			if _, isBare := item.(*ast.ExprStmt); isBare &&
				(start.Line < at.Line || start.Line == at.Line && start.Column <= at.Column) {
				result.Statement++
			}
		}
		results = append(results, result)
	}
	return results, nil
}
