package layout

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
)

// Text returns t as %T prints it.
func Text(t types.Type) string { return abi.Unmark(spell(t, (*types.Package).Name)) }

// spell writes a type as the compiler does. Type arguments name their packages by path, and the rest by name.
func spell(t types.Type, qualifier types.Qualifier) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return "unsafe.Pointer"
		}
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + spell(t.Elem(), qualifier)
	case *types.Slice:
		return "[]" + spell(t.Elem(), qualifier)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), spell(t.Elem(), qualifier))
	case *types.Map:
		return "map[" + spell(t.Key(), qualifier) + "]" + spell(t.Elem(), qualifier)
	case *types.Chan:
		prefix := [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()]
		if elem := spell(t.Elem(), qualifier); t.Dir() == types.SendRecv && strings.HasPrefix(elem, "<-") {
			return prefix + "(" + elem + ")"
		}
		return prefix + spell(t.Elem(), qualifier)
	case *types.Signature:
		return "func" + spellSignature(t, qualifier)
	case *types.Struct:
		return spellStruct(t, qualifier)
	case *types.Interface:
		var methods []string
		for m := range t.Methods() {
			name := m.Name()
			if !m.Exported() {
				name = qualifier(m.Pkg()) + "." + name
			}
			methods = append(methods, name+spellSignature(m.Signature(), qualifier))
		}
		return braces("interface", methods)
	case *types.Named:
		return spellNamed(t, qualifier)
	}
	return t.String()
}

func spellNamed(t *types.Named, qualifier types.Qualifier) string {
	if t.Obj().Pkg() == nil {
		return t.Obj().Name()
	}
	name := qualifier(t.Obj().Pkg()) + "." + t.Obj().Name()
	var args []string
	for arg := range t.TypeArgs().Types() {
		args = append(args, spell(arg, (*types.Package).Path))
	}
	if len(args) > 0 {
		name += "[" + strings.Join(args, ",") + "]"
	}
	return name
}

func spellStruct(t *types.Struct, qualifier types.Qualifier) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		fields[i] = spell(t.Field(i).Type(), qualifier)
		if name := t.Field(i).Name(); !t.Field(i).Embedded() {
			fields[i] = name + " " + fields[i]
		} else if !strings.HasSuffix(fields[i], "."+name) {
			fields[i] = name + " = " + fields[i]
		}
		if t.Tag(i) != "" {
			fields[i] += " " + strconv.Quote(t.Tag(i))
		}
	}
	return braces("struct", fields)
}

func spellSignature(t *types.Signature, qualifier types.Qualifier) string {
	list := func(tuple *types.Tuple) (all []string) {
		for v := range tuple.Variables() {
			all = append(all, spell(v.Type(), qualifier))
		}
		return all
	}
	params, results := list(t.Params()), list(t.Results())
	if last := len(params) - 1; t.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func braces(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}

// identity returns t's key in the Universe. Two units get the same key only if they declare t alike, and also every
// type that t mentions.
func (ts *Types) identity(t types.Type) string {
	var key strings.Builder
	key.WriteString(spell(t, (*types.Package).Path))
	ts.Walk(t, func(part types.Type) {
		named, ok := part.(*types.Named)
		if !ok {
			return
		}
		fmt.Fprint(&key, "\n", spell(named, (*types.Package).Path), " ", spell(named.Underlying(), (*types.Package).Path))
		if IsLocal(named) {
			key.WriteString(" at " + ts.position(named.Obj()))
		}
		for m := range named.Methods() {
			if !isGeneric(m) {
				fmt.Fprint(&key, ";", m.Signature().Recv().Type().Underlying() == named.Underlying(),
					m.Name(), spell(m.Type(), (*types.Package).Path))
			}
		}
	})
	return key.String()
}

// IsLocal reports whether t is declared inside a function.
func IsLocal(t *types.Named) bool {
	return t.Obj().Pkg() != nil && t.Obj().Pkg().Scope().Lookup(t.Obj().Name()) != t.Obj()
}

// Walk visits t and every type that reflection could reach from it, stopping short of compiled types.
func (ts *Types) Walk(t types.Type, visit func(types.Type)) {
	var seen []*types.Named
	var walk func(types.Type)
	walk = func(t types.Type) {
		t = types.Unalias(t)
		if named, ok := t.(*types.Named); ok {
			if ts.IsCompiled(named) ||
				slices.ContainsFunc(seen, func(s *types.Named) bool { return types.Identical(s, named) }) {
				return
			}
			seen = append(seen, named)
		}
		visit(t)
		for _, part := range parts(t) {
			walk(part)
		}
	}
	walk(t)
}

// parts lists the types that t is directly made of. A named type's underlying type is looked through.
func parts(t types.Type) (all []types.Type) {
	switch t := t.(type) {
	case *types.Named:
		all = append(slices.Collect(t.TypeArgs().Types()), parts(t.Underlying())...)
		for m := range t.Methods() {
			if !isGeneric(m) {
				all = append(all, m.Type())
			}
		}
	case *types.Map:
		all = append(all, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		all = append(all, t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			all = append(all, field.Type())
		}
	case *types.Interface:
		for m := range t.Methods() {
			all = append(all, m.Type())
		}
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			all = append(all, v.Type())
		}
	}
	return all
}
