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
// itself, as a save calls String. It returns a function that does nothing but mention them, or nil if they use no
// variable.
func (c *Capturer) Methods(at event.CallSite, elem reflect.Type, names []string) kernel.Function {
	methods := control.Current().Methods
	text := "func() { /* "
	for _, method := range methods.Named(names) {
		if hasMethod(elem, method, map[reflect.Type]bool{}) {
			text += method.Ref() + " "
		}
	}
	text += "*/ }"
	if !slices.ContainsFunc(c.Table.Needed(text, methods), func(s *decl.Symbol) bool { return s.Kind == decl.Variable }) {
		return nil
	}
	return function{c, newRelay(description{site: c.methodSite(at, text, methods).ID, methods: methods})}
}

func (c *Capturer) methodSite(at event.CallSite, text string, methods *decl.Methods) *decl.Symbol {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.methodSites[text] == nil {
		site := c.Table.New(decl.Site, "", at.File)
		site.Shape = &decl.Shape{
			Pos: token.Position{Filename: at.File, Line: at.Line}, Function: text, Signature: "func()",
			Methods: methods, Siblings: []*decl.Symbol{site},
		}
		site.Effects.Dynamic.Escapes = strings.Contains(text, "Unmarshal") // an element may be given part of a variable
		if c.methodSites == nil {
			c.methodSites = map[string]*decl.Symbol{}
		}
		c.methodSites[text] = site
	}
	return c.methodSites[text]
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
