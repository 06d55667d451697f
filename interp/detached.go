package interp

import (
	"context"
	"errors"
	"reflect"

	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/run/tier"
)

// Inspect runs code as Run does a cell, and binds no name.
func (s *Session) Inspect(ctx context.Context, name, code string) ([]Value, error) {
	c, err := s.prepare(name, code, Cell)
	if err != nil {
		return nil, err
	}
	defer s.conclude(c, false)
	unit, err := s.load(ctx, c)
	if err != nil {
		return nil, err
	}
	return s.execute(ctx, c, tier.Function[func()](unit, lower.Run))
}

// Reflect is the value itself. It is the zero reflect.Value for a function or a handle, such as an RDD.
func (v Value) Reflect() reflect.Value { return v.variable }

// InspectRDD evaluates an expression whose type is an RDD, and binds no name.
func (s *Session) InspectRDD(ctx context.Context, name, expr string) (*rdd.RDD, error) {
	c, err := s.prepare(name, expr, Cell)
	if err != nil {
		return nil, err
	}
	defer s.conclude(c, false)
	if len(c.Bindings) != 1 || !api.Is(c.Bindings[0].Variable.Type(), "RDD") {
		return nil, errors.New("that is not an RDD")
	}
	unit, err := s.load(ctx, c)
	if err == nil {
		_, err = s.execute(ctx, c, tier.Function[func()](unit, lower.Run))
	}
	if err != nil {
		return nil, err
	}
	r := *(**rdd.RDD)(s.host.Variable(c.Symbols[c.Bindings[0].Variable].ID))
	if r == nil {
		return nil, errors.New("this RDD was declared and never given a value")
	}
	return r, nil
}

// Detach checks statements that are to run beside later cells. The function that it returns runs them,
// on any goroutine, and binds their names once they have succeeded.
func (s *Session) Detach(name, code string) (run func(context.Context) ([]Value, error), err error) {
	c, err := s.prepare(name, code, Cell)
	if err != nil {
		return nil, err
	}
	if err := s.holdFor(c); err != nil {
		return nil, err
	}
	return func(ctx context.Context) ([]Value, error) {
		unit, err := s.load(ctx, c)
		if err != nil {
			return nil, err
		}
		values, err := s.execute(ctx, c, tier.Function[func()](unit, lower.Run))
		if err != nil {
			s.conclude(c, false)
			return nil, err
		}
		s.bindLate(c)
		return values, nil
	}, nil
}

// holdFor checks that a cell can run in the background. It pins the variables that the cell uses, because later cells
// may take their names meanwhile.
func (s *Session) holdFor(c *cell) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case len(c.Types) > 0 || len(c.Functions) > 0:
		return errors.New("types and functions cannot be declared in the background")
	case c.NextResult != s.nextResult:
		return errors.New("in the background, several values need names: a, b := …")
	}
	for _, v := range c.Symbols {
		if v.Kind == decl.Variable && s.scope.Names[v.Name] == v {
			s.pinned[v] = true
		}
	}
	return nil
}

// bindLate binds the names of a detached cell. Unlike conclude, it keeps the rest of the session's state, which later
// cells may have changed.
func (s *Session) bindLate(c *cell) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, symbol := range c.Names {
		if old := s.scope.Names[name]; old != nil && old != symbol && old.Kind == decl.Variable {
			s.pinned[old] = true // A cell that was checked against it may be about to run.
		}
		s.scope.Names[name] = symbol
	}
}
