package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

// heldCell is a cell of declarations that does not check yet.
//
// Go lets a declaration use one that comes later. So a cell of declarations that uses an unknown name is held, and is
// checked again, together with the other held cells, once that name has been declared. A cell that fails for another
// reason is held too if it uses a name of the API, such as Map, since the user may be about to declare their own.

type heldCell struct {
	text      *source.Text
	names     []string      // What it declares, as check.Declarations lists that.
	apiNames  []string      // The names of the API that it uses.
	why       *source.Error // The error of its latest check.
	isAwake   bool          // What it waited for has been declared.
	isBroken  bool          // It has an error other than an undefined name.
	hasFailed bool          // Run has returned that error to the user.
}

func (h *heldCell) title() string {
	named := slices.DeleteFunc(slices.Clone(h.names), func(name string) bool { return name == "_" })
	return cmp.Or(strings.Join(named, ", "), "what is in "+h.text.Name)
}

func provides(names []string, missing string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == missing || strings.HasPrefix(missing, ".") && strings.HasSuffix(name, missing)
	})
}

func (h *heldCell) state() string {
	if h.isBroken {
		return h.title() + " has an error: " + h.why.Message
	}
	if method, ok := strings.CutPrefix(h.why.Missing, "."); ok {
		return h.title() + " waits for a method " + method
	}
	return h.title() + " waits for " + h.why.Missing
}

// Applied names the texts that took effect in the latest Run, in an order that suits a script. Those are the text that
// Run was given, unless it failed or is held, and any held cells that it released.
func (s *Session) Applied() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.applied
}

func (s *Session) noteApplied(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.applied = names
}

// accept checks a text and passes it to apply, or holds it if it uses a name that is not yet declared. It then applies
// the held cells that can now be checked.
func (s *Session) accept(ctx context.Context, name, code string, mode Mode, apply func(*cell) error) error {
	var applied []string
	defer func() { s.noteApplied(applied) }()
	c, err := until(ctx, func() (*cell, error) { return s.prepare(name, code, mode) })
	var typed *heldCell
	if err != nil {
		typed = s.hold(err, mode)
		if typed == nil || typed.hasFailed {
			return s.held.explain(err)
		}
	} else if err := apply(c); err != nil {
		return err
	} else {
		applied = []string{name}
	}
	released, err := s.release(ctx, typed, apply)
	for _, h := range released {
		applied = append(applied, h.text.Name)
		if h != typed {
			fmt.Fprintf(s.stderr, "note: %s is now declared\n", h.title())
		}
	}
	if err != nil {
		s.held.remove(typed)
		return err
	}
	if s.held.has(typed) {
		s.warnOfHeld(typed)
	}
	return nil
}

// hold puts the cell that failed with err on the waiting list. It returns nil if the cell cannot be held. For example,
// a cell that declares an existing name cannot, because that name would have two meanings meanwhile.
func (s *Session) hold(err error, mode Mode) *heldCell {
	failure, ok := errors.AsType[*source.Error](err)
	if !ok || !source.IsTyped(failure.Pos.Filename) || mode != Cell {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.sources.ByKey(failure.Pos.Filename)
	parsed, err := syntax.Parse(text, "")
	if err != nil {
		return nil
	}
	names := check.Declarations(parsed)
	if names == nil || slices.ContainsFunc(names,
		func(name string) bool { return s.scope.Names[name] != nil && !s.scope.Names[name].Predeclared }) {
		return nil
	}
	isBroken := failure.Missing == ""
	h := &heldCell{
		text: text, names: names, apiNames: check.APINames(parsed), why: failure, isBroken: isBroken, hasFailed: isBroken,
	}
	if isBroken && len(h.apiNames) == 0 || !s.held.add(h) {
		return nil
	}
	return h
}

// release finds the largest group of held cells that check together, and applies them as one cell. Typed is the cell
// that was just entered, if that is held. Errors that do not involve it are printed and not returned, since the latest
// cell is not to blame for them.
func (s *Session) release(
	ctx context.Context, typed *heldCell, apply func(*cell) error,
) (released []*heldCell, _ error) {
	var failed []*heldCell
	for {
		group := s.held.candidates(failed)
		if len(group) == 0 {
			return nil, nil
		}
		c, err := until(ctx, func() (*cell, error) { return s.prepareTogether(group) })
		if err == nil {
			s.held.remove(group...)
			err = apply(c)
			if err == nil {
				return inScriptOrder(group, c), nil
			}
			if _, exits := errors.AsType[*ExitError](err); exits || slices.Contains(group, typed) || ctx.Err() != nil {
				return nil, err
			}
			s.reportOrphan(err)
			return nil, nil
		}
		failure, _ := errors.AsType[*source.Error](err)
		i := slices.IndexFunc(group, func(h *heldCell) bool { return failure != nil && h.text.Key == failure.Pos.Filename })
		if i < 0 {
			return nil, err
		}
		h := group[i]
		s.held.update(h, failure)
		failed = append(failed, h)
		if h.isBroken && h == typed {
			return nil, err
		} else if h.isBroken && !h.hasFailed {
			s.reportOrphan(err)
		}
	}
}

// inScriptOrder sorts the cells that declare variables first, in the order of their initialisation, because a script's
// functions see only the variables above them.
func inScriptOrder(group []*heldCell, c *cell) []*heldCell {
	ranks := map[string]int{}
	for i, stmt := range c.Statements {
		if _, isVariable := stmt.(*ast.DeclStmt); isVariable {
			ranks[c.Fset.Position(stmt.Pos()).Filename] = i - len(c.Statements)
		}
	}
	slices.SortStableFunc(group, func(a, b *heldCell) int { return ranks[a.text.Key] - ranks[b.text.Key] })
	return group
}

// warnOfHeld shows the whole error at once, since the name is as likely to be misspelt as to come later.
func (s *Session) warnOfHeld(h *heldCell) {
	why := *h.why
	fmt.Fprintf(s.stderr, "warning: %s\n  note: %s, and is not declared until then\n",
		strings.TrimPrefix(s.Explain(s.held.explain(&why)), "error: "), h.state())
}
