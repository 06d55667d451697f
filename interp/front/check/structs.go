package check

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/ferro/ferro/interp/front/syntax"
)

// advanceStructs infers the type of each struct{Name: value} whose values all have types. Waiting is the error to
// report for the first one that still lacks some.
func (c *checker) advanceStructs(root ast.Node) (changed bool, waiting, err error) {
	for n := range ast.Preorder(root) {
		if !syntax.IsStructValue(n) {
			continue
		}
		lit := n.(*ast.CompositeLit)
		fields, err := c.fieldsOf(lit)
		if err != nil {
			return false, nil, err
		}
		if fields != nil {
			lit.Type, changed = c.spell(types.NewStruct(fields, nil), lit.Pos()), true
		} else if waiting == nil {
			waiting = c.untypedStruct(lit)
		}
	}
	return changed, waiting, nil
}

// fieldsOf returns nil while the type of some value is unknown.
func (c *checker) fieldsOf(lit *ast.CompositeLit) (fields []*types.Var, err error) {
	for _, element := range lit.Elts {
		field := element.(*ast.KeyValueExpr)
		name, t := field.Key.(*ast.Ident).Name, c.typeOf(field.Value)
		if t == nil {
			return nil, nil
		}
		if t == types.Typ[types.UntypedNil] {
			return nil, c.errorAt(field.Value, "nil does not say what type the field %s has", name).
				WithHint("give it one, as in []int(nil) or None[float64]()")
		}
		if results, isTuple := t.(*types.Tuple); isTuple {
			return nil, c.errorAt(field.Value, "the field %s needs one value, and this gives %d", name, results.Len()).
				WithHint("make the call in a statement of its own")
		}
		fields = append(fields, c.field(name, t))
	}
	return fields, nil
}

func (c *checker) field(name string, t types.Type) *types.Var {
	return types.NewField(token.NoPos, c.pkg, name, types.Default(t), false)
}

func (c *checker) untypedStruct(lit ast.Node) error {
	return c.errorAt(lit, "the types of this struct's fields cannot be told from their values here").
		WithHint("declare a struct type for it")
}

// refuseUntypedStructs returns an error for a struct{Name: value} that was never given a type. That happens inside a
// constant or a type declaration, because those get only one round.
func (c *checker) refuseUntypedStructs() error {
	for _, item := range c.parsed.Items {
		for n := range ast.Preorder(item) {
			if syntax.IsStructValue(n) {
				return c.untypedStruct(n)
			}
		}
	}
	return nil
}
