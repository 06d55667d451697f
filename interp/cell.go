package interp

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/check"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/hint"
	"github.com/ferro/ferro/interp/front/lower"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/interp/run/tier"
)

// cell is a cell that has been checked and lowered, and has changed nothing yet.
type cell struct {
	*check.Cell
	lowered   *lower.Cell
	mode      Mode
	continues bool // It starts with a dot.
}

func (s *Session) checkOptions(name string, mode Mode) check.Options {
	return check.Options{Table: s.table, Scope: s.scope, Origin: name, Interactive: mode == Cell, NextResult: s.nextResult,
		Withheld: s.held.names(nil), Import: s.importPackage}
}

// survive must be deferred. It turns a panic in ferro's own front end into an error, so that the shell goes on.
func survive(err *error) {
	if recovered := recover(); recovered != nil {
		_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
		*err = fmt.Errorf("ferro could not handle this code, which is a fault in ferro; please report it: %v\npanic(%.1500s",
			recovered, stack)
	}
}

// prepare parses, checks and lowers a cell. It stops at the first error.
func (s *Session) prepare(name, code string, mode Mode) (*cell, error) {
	return s.prepareWith(s.checkToFirstError, name, code, mode)
}

// A typeChecker is checkToFirstError or checkToEnd.
type typeChecker func(*syntax.Cell, check.Options) (*check.Cell, error)

func (s *Session) checkToFirstError(parsed *syntax.Cell, options check.Options) (*check.Cell, error) {
	checked, err := check.Check(parsed, options)
	return checked, s.withHint(err)
}

// checkToEnd goes on after an error. Its own error is an errorList.
func (s *Session) checkToEnd(parsed *syntax.Cell, options check.Options) (*check.Cell, error) {
	checked, errs := check.Analyze(parsed, options)
	if len(errs) == 0 {
		return checked, nil
	}
	for i, err := range errs {
		errs[i] = s.withHint(err)
	}
	return nil, errorList(errs)
}

func (s *Session) prepareWith(checker typeChecker, name, code string, mode Mode) (_ *cell, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(&err)
	parsed, err := s.parse(s.sources.Add(name, code))
	if err != nil {
		return nil, err
	}
	c, err := s.checkAndLower(checker, parsed, s.checkOptions(name, mode), mode)
	if err == nil {
		c.continues = syntax.Continues(code)
	}
	return c, err
}

func (s *Session) parse(text *source.Text) (*syntax.Cell, error) {
	parsed, err := syntax.Parse(text, s.leadFor(text.Content))
	if failure, ok := errors.AsType[*source.Error](err); ok {
		if habit := hint.ForUnparsed(text.Line(failure.Pos.Line)); habit != "" {
			failure.Hint = habit
		}
	}
	return parsed, err
}

// withHint adds to a checker's error what the text of its line suggests.
func (s *Session) withHint(err error) error {
	if failure, ok := errors.AsType[*source.Error](err); ok && source.IsTyped(failure.Pos.Filename) {
		line := s.sources.ByKey(failure.Pos.Filename).Line(failure.Pos.Line)
		failure.Hint = hint.Improve(failure.Hint, failure.Missing, line)
	}
	return err
}

func (s *Session) prepareTogether(group []*heldCell) (_ *cell, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(&err)
	var texts []*source.Text
	for _, h := range group {
		texts = append(texts, h.text)
	}
	parsed, err := syntax.ParseTogether(texts)
	if err != nil {
		return nil, err
	}
	options := s.checkOptions(texts[len(texts)-1].Name, Cell)
	options.InGoOrder, options.Withheld = true, s.held.names(group)
	return s.checkAndLower(s.checkToFirstError, parsed, options, Cell)
}

func (s *Session) checkAndLower(
	checker typeChecker, parsed *syntax.Cell, options check.Options, mode Mode,
) (*cell, error) {
	checked, err := checker(parsed, options)
	if err != nil {
		return nil, err
	}
	lowered, err := lower.Lower(checked, s.table, mode == Script && !s.hasCode)
	if err != nil {
		return nil, err
	}
	c := &cell{Cell: checked, lowered: lowered, mode: mode}
	s.pin(c)
	return c, nil
}

// pin marks the variables that a cell's functions use, so that they are not freed when their names are declared again.
func (s *Session) pin(c *cell) {
	var uses []*decl.Symbol
	for _, obj := range c.Declared {
		uses = append(uses, c.Symbols[obj].Uses.Symbols...)
	}
	for _, site := range c.lowered.Sites {
		uses = append(uses, site.Uses.Symbols...)
	}
	for _, used := range uses {
		if used.Kind == decl.Variable {
			s.pinned[used] = true
		}
	}
}

func (s *Session) unit(c *cell, echo bool) string {
	code, uses := c.lowered.Code(echo)
	return s.table.Unit(code, uses, []string{lower.Run}, c.Methods)
}

// conclude ends a cell. If the cell succeeded, its names enter the scope. Either way, the variables that no longer have
// a name are freed, unless they are pinned.
func (s *Session) conclude(c *cell, succeeded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var candidates []*decl.Symbol
	for _, obj := range c.Declared {
		candidates = append(candidates, c.Symbols[obj])
	}
	s.hasCode = true
	if succeeded {
		for name := range c.Names {
			candidates = append(candidates, s.scope.Names[name])
		}
		maps.Copy(s.scope.Names, c.Names)
		s.warnOfOutdatedValues(c)
		s.noteHolders(c)
		s.scope.Methods, s.nextResult = c.Methods, c.NextResult
		s.noteLead(c)
		s.held.noteDeclared(c.declaredNames())
	}
	for _, v := range candidates {
		if v != nil && v.Kind == decl.Variable && !s.pinned[v] && s.scope.Names[v.Name] != v {
			s.host.Release(v.ID)
		}
	}
}

// declaredNames lists the names that the cell declares, with a method as T.m.
func (c *cell) declaredNames() []string {
	names := slices.Collect(maps.Keys(c.Names))
	for _, obj := range c.Declared {
		if method := c.Symbols[obj]; method.Kind == decl.Method {
			names = append(names, method.Receiver.Name+"."+method.Name)
		}
	}
	return names
}

// Check declares a text's names without running it, and lists the places that need the Go compiler.
func (s *Session) Check(name, code string, mode Mode) (needsCompiler []string, err error) {
	if err := s.importAll(context.Background(), name, code, mode, toCheck); err != nil {
		return nil, err
	}
	return s.check(name, code, mode)
}

func (s *Session) check(name, code string, mode Mode) (needsCompiler []string, err error) {
	c, err := s.prepareWith(s.checkToEnd, name, code, mode)
	if err != nil {
		return nil, err
	}
	defer s.noteScript(name, mode)
	defer s.conclude(c, true)
	if s.isStrict && len(c.Dropped) > 0 {
		return nil, c.Dropped[0]
	}
	if paths := s.importedPaths(); len(paths) > 0 {
		return []string{name + ": it imports " + strings.Join(paths, ", ")}, nil
	}
	for _, unit := range append([]string{s.unit(c, false)}, s.sites.DirectUnits(c.lowered.Sites)...) {
		if refusal := tier.NeedsCompiler(unit); refusal != nil {
			place := name
			if text := s.sources.ByKey(refusal.Pos.Filename); text != nil {
				place = fmt.Sprint(text.Name, ":", refusal.Pos.Line)
			}
			if line := place + ": " + abi.Unmark(refusal.Why); !slices.Contains(needsCompiler, line) {
				needsCompiler = append(needsCompiler, line)
			}
		}
	}
	return needsCompiler, nil
}

// TypeOf checks an expression and runs nothing.
func (s *Session) TypeOf(expr string) (_ string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(&err)
	parsed, err := syntax.Parse(s.sources.Add("expression", expr), s.leadFor(expr))
	if err != nil {
		return "", err
	}
	if len(parsed.Items) != 1 {
		return "", errors.New("that is not one expression")
	}
	stmt, ok := parsed.Items[0].(*ast.ExprStmt)
	if !ok {
		return "", errors.New("that is not an expression")
	}
	checked, err := check.Check(parsed, s.checkOptions("expression", Cell))
	if err != nil {
		return "", err
	}
	return check.Show(s.table, checked.Info.TypeOf(stmt.X)), nil
}

// Probe returns the type of the x in x.selector, or nil. The code may have other errors, and nothing of it runs.
func (s *Session) Probe(code, selector string) types.Type {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer survive(new(error))
	parsed, err := syntax.Parse(&source.Text{Key: "/probe", Content: code}, s.lead)
	if err != nil {
		return nil
	}
	return check.Probe(parsed, s.checkOptions("", Cell), selector)
}

// Names lists what has been declared, in that order. A type's Type is its keyword and its definition.
func (s *Session) Names() []Value {
	s.mu.Lock()
	defer s.mu.Unlock()
	var values []Value
	for _, obj := range check.Objects(s.checkOptions("", Cell)) {
		if name, ok := obj.(*types.TypeName); ok {
			values = append(values, Value{
				Name: obj.Name(), Type: token.TYPE.String() + " " + check.Show(s.table, name.Type().Underlying()),
			})
		} else {
			values = append(values, Value{Name: obj.Name(), Type: check.Show(s.table, obj.Type())})
		}
	}
	return values
}
