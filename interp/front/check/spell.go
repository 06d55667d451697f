package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/unify"
)

// spell writes an inferred type into the tree. Where possible it writes a made-up name for the type, because no
// name of the user's can shadow that. Local types and type parameters are new objects in each round, so for those it
// writes their own names.
func (c *checker) spell(t types.Type, at token.Pos) ast.Expr {
	if !unify.Contains(t, c.isLocal) {
		name := abi.Mark + "t" + strconv.Itoa(len(c.spelled)) + abi.Mark
		c.spelled[name] = types.NewTypeName(token.NoPos, nil, name, t)
		return &ast.Ident{NamePos: at, Name: name}
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return &ast.Ident{NamePos: at, Name: t.Obj().Name()}
	case *types.Named:
		var origin ast.Expr = &ast.Ident{NamePos: at, Name: t.Obj().Name()}
		if !c.isLocal(t) {
			origin = c.spell(t.Origin(), at)
		}
		if t.TypeArgs().Len() == 0 {
			return origin
		}
		instance := &ast.IndexListExpr{X: origin, Lbrack: at, Rbrack: at}
		for arg := range t.TypeArgs().Types() {
			instance.Indices = append(instance.Indices, c.spell(arg, at))
		}
		return instance
	case *types.Pointer:
		return &ast.StarExpr{Star: at, X: c.spell(t.Elem(), at)}
	case *types.Slice:
		return &ast.ArrayType{Lbrack: at, Elt: c.spell(t.Elem(), at)}
	case *types.Array:
		length := &ast.BasicLit{ValuePos: at, Kind: token.INT, Value: strconv.FormatInt(t.Len(), 10)}
		return &ast.ArrayType{Lbrack: at, Len: length, Elt: c.spell(t.Elem(), at)}
	case *types.Map:
		return &ast.MapType{Map: at, Key: c.spell(t.Key(), at), Value: c.spell(t.Elem(), at)}
	case *types.Chan:
		direction := map[types.ChanDir]ast.ChanDir{
			types.SendRecv: ast.SEND | ast.RECV, types.SendOnly: ast.SEND, types.RecvOnly: ast.RECV,
		}
		return &ast.ChanType{Begin: at, Dir: direction[t.Dir()], Value: c.spell(t.Elem(), at)}
	case *types.Signature:
		return &ast.FuncType{
			Func: at, Params: c.spellFields(t.Params(), t.Variadic(), at), Results: c.spellFields(t.Results(), false, at),
		}
	case *types.Struct:
		return c.spellStruct(t, at)
	}
	methods := &ast.FieldList{Opening: at, Closing: at}
	for method := range t.Underlying().(*types.Interface).Methods() {
		name := &ast.Ident{NamePos: at, Name: method.Name()}
		methods.List = append(methods.List, &ast.Field{Names: []*ast.Ident{name}, Type: c.spell(method.Type(), at)})
	}
	return &ast.InterfaceType{Interface: at, Methods: methods}
}

func (c *checker) spellStruct(t *types.Struct, at token.Pos) ast.Expr {
	fields := &ast.FieldList{Opening: at, Closing: at}
	for i := range t.NumFields() {
		field := &ast.Field{Type: c.spell(t.Field(i).Type(), at)}
		if !t.Field(i).Embedded() {
			field.Names = []*ast.Ident{{NamePos: at, Name: t.Field(i).Name()}}
		}
		if t.Tag(i) != "" {
			field.Tag = &ast.BasicLit{ValuePos: at, Kind: token.STRING, Value: strconv.Quote(t.Tag(i))}
		}
		fields.List = append(fields.List, field)
	}
	return &ast.StructType{Struct: at, Fields: fields}
}

func (c *checker) spellFields(tuple *types.Tuple, variadic bool, at token.Pos) *ast.FieldList {
	fields := &ast.FieldList{Opening: at, Closing: at}
	for i, t := range unify.Parts(tuple) {
		if variadic && i == tuple.Len()-1 {
			fields.List = append(fields.List, &ast.Field{
				Type: &ast.Ellipsis{Ellipsis: at, Elt: c.spell(t.(*types.Slice).Elem(), at)},
			})
		} else {
			fields.List = append(fields.List, &ast.Field{Type: c.spell(t, at)})
		}
	}
	return fields
}

func (c *checker) isLocal(t types.Type) bool {
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Pkg() == c.pkg && c.Symbols[named.Obj()] == nil
	}
	_, isParameter := t.(*types.TypeParam)
	return isParameter
}
