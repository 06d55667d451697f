// Package symbols finds the compiled functions, variables and types of the standard library and of loaded modules.
//
// The standard library's tables are generated for each Go release. They are switch statements, and not maps, so they
// cost nothing at start-up. A module's table comes from its library plugin, through package imports.
//
// A table has only exported names. Any other type is found by reflection, in the declarations that mention it.
package symbols

//go:generate go run ./gen

import (
	"go/types"
	"reflect"
	"slices"
	"sync"

	"github.com/ferro/ferro/interp/front/imports"
)

// Has reports whether the package is linked in or loaded.
func Has(path string) bool { return tableOf(path) != nil }

func tableOf(path string) imports.Table {
	if linked := table(path); linked != nil {
		return linked
	}
	return imports.TableOf(path)
}

// Value returns a function, or the address of a variable. It is invalid if there is no such name.
func Value(path, name string) reflect.Value {
	if lookup := tableOf(path); lookup != nil {
		return reflect.ValueOf(lookup(name))
	}
	return reflect.Value{}
}

// Type returns a named type, or nil. Unexported and internal types are found if one of the packages in from mentions
// them.
func Type(path, name string, from []string) reflect.Type {
	if pointer := Value(path, name); pointer.IsValid() {
		return pointer.Type().Elem()
	}
	for _, root := range slices.Concat([]string{path}, from, imports.Mentioning(path)) {
		if found := mentionedBy(root)[path+"."+name]; found != nil {
			return found
		}
	}
	return nil
}

var mentions sync.Map // import path → map[string]reflect.Type

func mentionedBy(path string) map[string]reflect.Type {
	if known, ok := mentions.Load(path); ok {
		return known.(map[string]reflect.Type)
	}
	pkg, err := imports.Import(path)
	if err != nil || !Has(path) {
		return nil
	}
	named := map[string]reflect.Type{}
	for _, name := range pkg.Scope().Names() {
		if _, isConstant := pkg.Scope().Lookup(name).(*types.Const); isConstant {
			continue
		}
		if symbol := Value(path, name); symbol.IsValid() {
			collect(symbol.Type(), named)
		}
	}
	mentions.Store(path, named)
	return named
}

func collect(t reflect.Type, named map[string]reflect.Type) {
	if t.Name() != "" {
		key := t.PkgPath() + "." + t.Name()
		if named[key] != nil {
			return
		}
		named[key] = t
		receiver := t
		if t.Kind() != reflect.Interface {
			receiver = reflect.PointerTo(t)
		}
		for method := range receiver.Methods() {
			collect(method.Type, named)
		}
	}
	switch t.Kind() {
	case reflect.Map:
		collect(t.Key(), named)
		collect(t.Elem(), named)
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		collect(t.Elem(), named)
	case reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				collect(field.Type, named)
			}
		}
	case reflect.Func:
		for in := range t.Ins() {
			collect(in, named)
		}
		for out := range t.Outs() {
			collect(out, named)
		}
	}
}
