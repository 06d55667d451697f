package closure

import (
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/run/control"
)

// Methods captures the variables that some methods of the types in elem use, for the engine to call those methods
// itself, as a save calls String. It returns a function that does nothing but depend on them, or nil if they use no
// variable.
func (c *Capturer) Methods(at event.CallSite, elem reflect.Type, names []string) kernel.Function {
	methods := control.Current().Methods
	var uses decl.Dependencies
	for _, method := range methods.Named(names) {
		if hasMethod(elem, method, map[reflect.Type]bool{}) {
			uses.Add(method)
		}
	}
	if !slices.ContainsFunc(decl.Needed(uses, methods), func(s *decl.Symbol) bool { return s.Kind == decl.Variable }) {
		return nil
	}
	return function{c, newRelay(description{site: c.methodSite(at, uses, methods).ID, methods: methods})}
}

func (c *Capturer) methodSite(at event.CallSite, uses decl.Dependencies, methods *decl.Methods) *decl.Symbol {
	var key string
	for _, method := range uses.Symbols {
		key += method.Ref() + " "
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.methodSites[key] == nil {
		site := c.Table.New(decl.Site, "", at.File)
		site.Uses, site.Shape = uses, &decl.Shape{
			Pos: token.Position{Filename: at.File, Line: at.Line}, Function: "func() {}", Signature: "func()",
			Methods: methods, Siblings: []*decl.Symbol{site},
		}
		// A method that reads an element may give it a part of a variable.
		site.Effects.Dynamic.Escapes = slices.ContainsFunc(uses.Symbols, func(method *decl.Symbol) bool {
			return strings.HasPrefix(method.Name, "Unmarshal")
		})
		if c.methodSites == nil {
			c.methodSites = map[string]*decl.Symbol{}
		}
		c.methodSites[key] = site
	}
	return c.methodSites[key]
}

// hasMethod reports whether a t may hold a value with that method. Reflection knows its type only by name.
func hasMethod(t reflect.Type, method *decl.Symbol, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	if name, _, _ := strings.Cut(t.Name(), "["); name == method.Receiver.Name {
		if _, ok := reflect.PointerTo(t).MethodByName(method.Name); ok {
			return true
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()),
			func(f reflect.StructField) bool { return hasMethod(f.Type, method, seen) })
	case reflect.Map:
		return hasMethod(t.Key(), method, seen) || hasMethod(t.Elem(), method, seen)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		return hasMethod(t.Elem(), method, seen)
	}
	return t.Kind() == reflect.Interface
}
