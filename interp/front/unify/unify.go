// Package unify infers some of a call's type arguments.
//
// Package go/types infers all of them or none. But in r.Map(x => len(x)) the result's type follows from the lambda's
// body, which can be checked only once the type of x is known.
// So package check matches the other arguments against their parameters here, and applies what that has bound to the
// lambda's parameters.
//
// Nothing here reports an error. A wrong guess gives a call that go/types then refuses.
package unify

import "go/types"

// Bindings holds what is known of one function's type parameters.
type Bindings struct {
	params *types.TypeParamList
	known  []types.Type
}

// New starts with none of params known. params may be nil.
func New(params *types.TypeParamList) *Bindings {
	return &Bindings{params, make([]types.Type, params.Len())}
}

func (b *Bindings) indexOf(t types.Type) int {
	if param, ok := t.(*types.TypeParam); ok && param.Index() < b.params.Len() && b.params.At(param.Index()) == param {
		return param.Index()
	}
	return -1
}

// Match binds the type parameters in pattern, given that a value of type actual is passed for it. Mismatches are left
// for go/types to report.
func (b *Bindings) Match(pattern, actual types.Type) {
	pattern = types.Unalias(pattern)
	if i := b.indexOf(pattern); i >= 0 {
		if b.known[i] == nil {
			b.known[i] = actual
			if core := Core(pattern); core != nil {
				b.Match(core, actual)
			}
		}
		return
	}
	if named, ok := pattern.(*types.Named); ok {
		if other, ok := types.Unalias(actual).(*types.Named); ok && other.Origin() == named.Origin() {
			for i := range named.TypeArgs().Len() {
				b.Match(named.TypeArgs().At(i), other.TypeArgs().At(i))
			}
		} else if _, isFunction := named.Underlying().(*types.Signature); isFunction && !ok && named.TypeArgs().Len() > 0 {
			b.Match(named.Underlying(), actual)
		}
		return
	}
	b.matchParts(pattern, Core(actual))
}

func (b *Bindings) matchParts(pattern, actual types.Type) {
	switch pattern := pattern.(type) {
	case *types.Map:
		if other, ok := actual.(*types.Map); ok {
			b.Match(pattern.Key(), other.Key())
			b.Match(pattern.Elem(), other.Elem())
		}
	case *types.Signature:
		if other, ok := actual.(*types.Signature); ok && other.TypeParams().Len() == 0 {
			b.matchTuples(pattern.Params(), other.Params())
			b.matchTuples(pattern.Results(), other.Results())
		}
	case interface{ Elem() types.Type }:
		if other, ok := actual.(interface{ Elem() types.Type }); ok {
			b.Match(pattern.Elem(), other.Elem())
		}
	}
}

func (b *Bindings) matchTuples(pattern, actual *types.Tuple) {
	for i := range min(pattern.Len(), actual.Len()) {
		b.Match(pattern.At(i).Type(), actual.At(i).Type())
	}
}

// Apply returns t with the bindings put in, or nil if it needs one that is not known.
func (b *Bindings) Apply(t types.Type) types.Type {
	complete := true
	applied := Substitute(t, func(param *types.TypeParam) types.Type {
		i := b.indexOf(param)
		if i >= 0 && b.known[i] != nil {
			return b.known[i]
		}
		complete = complete && i < 0
		return param
	})
	if !complete {
		return nil
	}
	return applied
}

// Core is t's underlying type or, for a type parameter, the one type that its constraint allows. It may be nil.
func Core(t types.Type) types.Type {
	param, ok := types.Unalias(t).(*types.TypeParam)
	if !ok {
		return t.Underlying()
	}
	constraint := param.Underlying().(*types.Interface)
	if constraint.NumEmbeddeds() != 1 {
		return nil
	}
	only := constraint.EmbeddedType(0)
	if union, ok := only.(*types.Union); ok {
		if union.Len() != 1 {
			return nil
		}
		only = union.Term(0).Type()
	}
	if types.IsInterface(only) {
		return nil
	}
	return only.Underlying()
}
