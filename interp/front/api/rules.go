package api

import "go/types"

// Unfit says why t cannot stand for an operator's type parameter, beyond what its constraint says.
// It is empty if t can.
func Unfit(operator *types.Func, param *types.TypeParam, t types.Type) string {
	if part := firstPart(t, true, isNotData); part != nil {
		return "cannot be in an RDD: elements are data, not " + kindOf(part)
	}
	if param.Constraint() == types.Universe.Lookup("comparable").Type() {
		if part := firstPart(t, false, isNotKey); part != nil {
			return "cannot be a key: keys are compared by value, and " + kindOf(part) +
				" has none that is the same on every machine"
		}
	}
	if OrderedParameter(operator.Name()) == param.Obj().Name() {
		if part := firstPart(t, false, hasNoOrder); part != nil {
			return "has no natural order, because " + kindOf(part) + " has none"
		}
	}
	return ""
}

// DriverOnly names the kind of thing in t that cannot go to a task, or is empty.
func DriverOnly(t types.Type) string {
	switch {
	case Is(t, "RDD"):
		return "an RDD"
	case Is(t, "Future"):
		return "a Future"
	case IsReceiver(t):
		return "the context"
	case types.TypeString(t, nil) == "*os.File":
		return "a file"
	}
	if _, ok := t.Underlying().(*types.Chan); ok {
		return "a channel"
	}
	return ""
}

func isNotData(t types.Type) bool {
	_, isFunction := t.Underlying().(*types.Signature)
	return isFunction || DriverOnly(t) != ""
}

func isNotKey(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Interface:
		return true
	}
	return false
}

func hasNoOrder(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Info()&(types.IsOrdered|types.IsBoolean) == 0
	case *types.Struct, *types.Array:
		return false
	}
	return true
}

func kindOf(t types.Type) string {
	if kind := DriverOnly(t); kind != "" {
		return kind
	}
	switch t.Underlying().(type) {
	case *types.Signature:
		return "a function"
	case *types.Pointer:
		return "a pointer"
	case *types.Interface:
		return "an interface"
	case *types.Slice:
		return "a slice"
	case *types.Map:
		return "a map"
	}
	return "a " + t.Underlying().String()
}

// firstPart returns the first type within t for which bad is true, or nil. With throughReferences it also looks behind
// pointers, slices and maps, but not inside the types of other packages, which the engine checks.
func firstPart(t types.Type, throughReferences bool, bad func(types.Type) bool) types.Type {
	seen := map[types.Type]bool{}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if _, open := t.(*types.TypeParam); open || seen[t] {
			continue
		}
		seen[t] = true
		origin := standardName(t)
		if origin == "time.Time" || origin == "net/netip.Addr" {
			continue
		}
		if bad(t) {
			return t
		}
		if throughReferences && origin != "" {
			continue
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for field := range u.Fields() {
				queue = append(queue, field.Type())
			}
		case *types.Array:
			queue = append(queue, u.Elem())
		case interface{ Elem() types.Type }:
			if throughReferences {
				queue = append(queue, u.Elem())
			}
		}
	}
	return nil
}

func standardName(t types.Type) string {
	named, ok := t.(*types.Named)
	if !ok || named.Obj().Pkg() == nil || named.Obj().Pkg().Path() == "main" {
		return ""
	}
	return named.Obj().Pkg().Path() + "." + named.Obj().Name()
}
