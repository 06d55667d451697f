package closure

import (
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/internal/goruntime"
	"github.com/ferro/ferro/interp/run/control"
)

// Methods stands for the named methods of the types in elem, which the engine calls itself, or is nil if they use no
// variable. It is a function that does nothing but mention them, and so captures what they use.
func (r *Registry) Methods(at event.CallSite, elem reflect.Type, names []string) kernel.Function {
	methods := control.Current().Methods
	text := "func() { /* "
	for _, method := range methods.Named(names) {
		if hasMethod(elem, method, map[reflect.Type]bool{}) {
			text += method.Ref() + " "
		}
	}
	text += "*/ }"
	if !slices.ContainsFunc(r.Table.Needed(text, methods), func(s *decl.Symbol) bool { return s.Kind == decl.Variable }) {
		return nil
	}
	return function{r, goruntime.NewRelay(nil, description{site: r.methodSite(at, text, methods).ID, methods: methods})}
}

func (r *Registry) methodSite(at event.CallSite, text string, methods *decl.Methods) *decl.Symbol {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.methodSites[text] == nil {
		site := r.Table.New(decl.Site, "", at.File)
		site.Shape = &decl.Shape{
			Pos: token.Position{Filename: at.File, Line: at.Line}, Function: text, Signature: "func()",
			Methods: methods, Siblings: []*decl.Symbol{site},
		}
		site.Effects.SharesOutside = strings.Contains(text, "Unmarshal") // an element may be given part of a variable
		if r.methodSites == nil {
			r.methodSites = map[string]*decl.Symbol{}
		}
		r.methodSites[text] = site
	}
	return r.methodSites[text]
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

// Call implements kernel.Caller.
func (r *runner) Call(run func()) {
	r.instance.refresh()
	guard(r, r.scope.Task, run)
}
