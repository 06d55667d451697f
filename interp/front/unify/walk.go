package unify

import (
	"go/types"
	"slices"
)

// Parts lists the types that are written inside t. A named type's parts are its type arguments.
func Parts(t types.Type) []types.Type {
	var parts []types.Type
	switch t := t.(type) {
	case *types.Alias:
		return []types.Type{types.Unalias(t)}
	case *types.Named:
		return slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		return []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		return []types.Type{t.Elem()}
	case *types.Signature:
		return []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			parts = append(parts, method.Type())
		}
		parts = slices.AppendSeq(parts, t.EmbeddedTypes())
	}
	return parts
}

// Contains reports whether test is true of t or of anything written inside it.
func Contains(t types.Type, test func(types.Type) bool) bool {
	seen := map[types.Type]bool{} // Without this, nested Pair[T, T] would take exponential time.
	var visit func(types.Type) bool
	visit = func(t types.Type) bool {
		if seen[t] {
			return false
		}
		seen[t] = true
		return test(t) || slices.ContainsFunc(Parts(t), visit)
	}
	return visit(t)
}

// Size counts the types that are written in t, itself included.
func Size(t types.Type) int {
	size := 1
	for _, part := range Parts(t) {
		size += Size(part)
	}
	return size
}

// IsOpen reports whether t mentions a type parameter.
func IsOpen(t types.Type) bool {
	return Contains(t, func(part types.Type) bool {
		_, ok := part.(*types.TypeParam)
		return ok
	})
}

// Substitute rebuilds t with each type parameter replaced. Interface literals are left as they are.
func Substitute(t types.Type, replace func(*types.TypeParam) types.Type) types.Type {
	if !IsOpen(t) {
		return t
	}
	parts := Parts(t)
	for i, part := range parts {
		parts[i] = Substitute(part, replace)
	}
	switch t := t.(type) {
	case *types.TypeParam:
		return replace(t)
	case *types.Alias:
		return parts[0]
	case *types.Named:
		instance, _ := types.Instantiate(nil, t.Origin(), parts, false)
		return instance
	case *types.Map:
		return types.NewMap(parts[0], parts[1])
	case *types.Slice:
		return types.NewSlice(parts[0])
	case *types.Pointer:
		return types.NewPointer(parts[0])
	case *types.Array:
		return types.NewArray(parts[0], t.Len())
	case *types.Chan:
		return types.NewChan(t.Dir(), parts[0])
	case *types.Signature:
		return types.NewSignatureType(nil, nil, nil, parts[0].(*types.Tuple), parts[1].(*types.Tuple), t.Variadic())
	case *types.Tuple:
		vars := make([]*types.Var, len(parts))
		for i, part := range parts {
			vars[i] = types.NewParam(0, nil, "", part)
		}
		return types.NewTuple(vars...)
	case *types.Struct:
		fields, tags := make([]*types.Var, len(parts)), make([]string, len(parts))
		for i, part := range parts {
			old := t.Field(i)
			fields[i], tags[i] = types.NewField(old.Pos(), old.Pkg(), old.Name(), part, old.Embedded()), t.Tag(i)
		}
		return types.NewStruct(fields, tags)
	}
	return t
}
