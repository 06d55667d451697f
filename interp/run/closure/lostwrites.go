package closure

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/interp/front/decl"
	"github.com/ferro/ferro/interp/front/effects"
	"github.com/ferro/ferro/interp/front/source"
)

// write is a statement that is certain to write to a captured variable.
type write struct {
	variable *variable
	name     string
	pos      token.Position
}

func (u *usage) noteWrites(f *copiedFunction) {
	effects := &f.declared.Site.Effects
	note := func(v *variable, name string, use decl.Use) {
		if use = u.resolveCall(v, use); v != nil && use.Store.IsValid() {
			u.snapshot.writes = append(u.snapshot.writes, write{v, name, use.Store})
		}
	}
	for i, use := range effects.Captures {
		note(f.variables[i], f.code.Captures[i], use)
	}
	for _, named := range f.code.Variables {
		note(u.lookup(named.ID), named.Name, effects.Variables[u.snapshot.capturer.Table.ByID(named.ID)])
	}
}

// refuseLostWrites finds a write to memory that no function of the action reads. The user meant it for the driver.
func (s *snapshot) refuseLostWrites() error {
	for _, w := range s.writes {
		if !s.isRead(w.variable) {
			return source.Errorf(w.pos, "tasks only write to %s, and each has its own copy, so the writes would be lost",
				w.name).
				WithHint("add to an accumulator (sc.IntAccumulator, or sc.NewAccumulator for a map or slice), " +
					"or return the values and Collect or Reduce them")
		}
	}
	return nil
}

// isRead reports whether a function reads v, or another variable that has memory in common with it.
func (s *snapshot) isRead(v *variable) bool {
	return s.read[v] || v.isAliased && slices.ContainsFunc(v.region.variables, func(other *variable) bool {
		return other.isAliased && s.read[other]
	})
}

// resolveCall replaces the call of a method through the interface v by what that method does to the value in v.
func (u *usage) resolveCall(v *variable, use decl.Use) decl.Use {
	call := use.Call
	if call.Method == "" {
		return use
	}
	use.Call = decl.MethodCall{}
	held := v.value()
	if held.Kind() == reflect.Interface {
		held = held.Elem()
	}
	if held.IsValid() && u.onlyStores(held.Type(), call.Method) {
		return use.With(decl.Use{Store: call.Pos})
	}
	return use.With(decl.Use{Reads: true})
}

// onlyStores reports whether a method is certain to write to its receiver, of type t, and not to read it.
func (u *usage) onlyStores(t reflect.Type, method string) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() != "main" {
		return effects.OnlyStores(fmt.Sprintf("(*%s.%s).%s", t.PkgPath(), t.Name(), method))
	}
	name, _, _ := strings.Cut(t.Name(), "[") // Reflection knows the type only by its name.
	own := u.functions[0]
	for _, symbol := range own.declared.Site.Shape.Methods.Later(own.original.Value.methods).Named([]string{method}) {
		if symbol.Receiver.Name == name {
			receiver := symbol.Effects.Parameters[0]
			return receiver.Store.IsValid() && !receiver.Reads
		}
	}
	return false
}
