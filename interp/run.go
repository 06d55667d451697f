package interp

import (
	"context"
	"fmt"
	"go/types"
	"reflect"
	"time"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/interp/run/host"
	"github.com/ferro/ferro/interp/run/tier"
)

// maxEcho is how much of a value's text is kept.
const maxEcho = 4000

// Value is a name that a cell has bound.
type Value struct {
	Name, Type string
	Text       string       // The value as render.Echo prints it.
	IsResult   bool         // It is the value of a bare expression.
	IsLast     bool         // It comes from the cell's last statement.
	Table      *render.Grid // It is set for records, if the cell ran with a sink.

	variable reflect.Value
}

// Full is the whole value as %v prints it.
func (v Value) Full() string {
	if !v.variable.IsValid() {
		return v.Text
	}
	return render.Whole(v.variable)
}

// Run checks a text and runs it. It returns within a second of ctx's end. If it fails, no name has changed.
func (s *Session) Run(ctx context.Context, name, code string, mode Mode) ([]Value, error) {
	if err := s.importAll(ctx, name, code, mode, toRun); err != nil {
		s.noteApplied(nil)
		return nil, err
	}
	return s.run(ctx, name, code, mode)
}

func (s *Session) run(ctx context.Context, name, code string, mode Mode) (values []Value, err error) {
	err = s.accept(ctx, name, code, mode, func(c *cell) error {
		unit, err := s.load(ctx, c)
		if err != nil {
			return err
		}
		if unit.Plugin == "" { // A submitted script comes compiled, even to a machine that has no Go.
			defer time.AfterFunc(tier.LastingWork, s.loader.WarnIfInterpreting).Stop()
		}
		e := s.start(ctx, c, tier.Function[func()](unit, lower.Run), c.maySuspend())
		result := e.wait(ctx)
		s.noteOutcome(e, result)
		s.conclude(c, result.err == nil)
		values = append(values, result.values...)
		return result.err
	})
	if err == nil {
		s.noteScript(name, mode)
	}
	return values, err
}

// until runs prepare on another goroutine, and stops waiting for it when ctx ends. That lets a signal end a script
// during work that cannot be interrupted, such as a run of go/types.
func until[T any](ctx context.Context, prepare func() (T, error)) (T, error) {
	var c, none T
	prepared := make(chan error, 1)
	go func() {
		var err error
		c, err = prepare()
		prepared <- err
	}()
	select {
	case err := <-prepared:
		return c, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func (s *Session) load(ctx context.Context, c *cell) (_ *tier.Unit, err error) {
	defer survive(&err)
	return s.loader.LoadCell(ctx, tier.Cell{
		Work: c.lowered.Work, Echoes: c.mode == Cell,
		Unit:      func(echoes bool) string { return s.unit(c, echoes) },
		TaskUnits: func() []string { return s.sites.DirectUnits(c.lowered.Sites) },
	})
}

func (s *Session) reportOrphan(err error) { s.reportOrphanTo(nil, err) }

// reportOrphanTo prints the failure of code whose cell has ended. The sink is that cell's, or nil.
func (s *Session) reportOrphanTo(sink render.Sink, err error) {
	stderr := s.stderr
	if sink != nil {
		stderr = sink.Stderr()
	}
	fmt.Fprintln(stderr, s.Explain(err))
}

func (s *Session) values(c *cell, withTables bool) (values []Value) {
	if c.mode != Cell {
		return nil
	}
	variables := map[int]reflect.Value{}
	for _, binding := range c.Bindings {
		id, t := c.Symbols[binding.Variable].ID, binding.Variable.Type()
		if _, taken := variables[id]; !taken {
			variables[id] = s.host.TakeEcho(id)
		}
		value := Value{
			Name: binding.Variable.Name(), Type: check.Show(s.table, t), IsResult: binding.IsResult, IsLast: binding.IsLast,
		}
		_, isFunction := t.Underlying().(*types.Signature)
		switch variable := variables[id]; {
		case isFunction:
			value.Text = "<function>"
		case !variable.IsValid():
			value.Text = "<printing this needs the Go compiler>"
		case api.HandleName(t) != "":
			value.Text = host.DescribeHandle(api.HandleName(t), variable)
		default:
			value.Text, value.variable = render.Echo(variable, maxEcho, s.host.Width), variable
			if withTables {
				value.Table = render.Records(variable, s.host.Width)
			}
		}
		values = append(values, value)
	}
	return values
}
