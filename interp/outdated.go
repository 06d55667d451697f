package interp

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/unify"
)

// Declaring a method makes its type a new type to the runtime. Variables get the new method, because they are reached
// by address, but a value inside an interface keeps the type that it was stored with. This file tracks the variables
// that may hold such values, and warns the user about them.

func (s *Session) noteHolders(c *cell) {
	var used, holders []*decl.Symbol
	for obj, symbol := range c.Symbols {
		if symbol.Kind == decl.Variable && holdsInterface(obj.Type(), map[types.Type]bool{}) {
			holders = append(holders, symbol)
		}
	}
	if len(holders) > 0 {
		_, uses := c.lowered.Code(false)
		used = decl.Needed(uses, c.Methods)
	}
	for _, t := range used {
		isError := slices.ContainsFunc(c.Methods.Of(t), func(method *decl.Symbol) bool { return method.Name == "Error" })
		for _, holder := range holders {
			if t.Kind == decl.Type && slices.Contains(used, holder) && (isError || holder.TypeText != "error") &&
				!slices.Contains(s.holders[t], holder) {
				s.holders[t] = append(slices.DeleteFunc(s.holders[t], s.isReplaced), holder)
			}
		}
	}
}

func (s *Session) isReplaced(v *decl.Symbol) bool { return s.scope.Names[v.Name] != v }

func holdsInterface(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	_, isFunction := t.Underlying().(*types.Signature)
	return types.IsInterface(t) || !isFunction &&
		slices.ContainsFunc(unify.Parts(t.Underlying()), func(part types.Type) bool { return holdsInterface(part, seen) })
}

func (s *Session) warnOfOutdatedValues(c *cell) {
	for _, obj := range c.Declared {
		t := c.Symbols[obj].Receiver
		var names []string
		for _, holder := range slices.DeleteFunc(s.holders[t], s.isReplaced) {
			names = append(names, holder.Name)
		}
		delete(s.holders, t)
		slices.Sort(names)
		if len(names) > 0 {
			s.warn(fmt.Errorf("a %s that is already inside an interface, as in %s, "+
				"keeps its old methods and no longer matches .(%[1]s); assign it again",
				t.Name, strings.Join(names, ", ")))
		}
	}
}
