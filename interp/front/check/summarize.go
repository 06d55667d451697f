package check

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/ferro/ferro/core/aggregate"
	"github.com/ferro/ferro/interp/front/api"
)

// The lambda of a Summarize is split into two ordinary functions, between which the engine aggregates:
//
//	t => struct{Zone: t.Zone, Each: agg.Sum(t.Fare) / float64(agg.Count())}
//
//	split:    func(t Trip) Pair[K, A] { return Pair[K, A]{t.Zone, A{t.Fare}} }
//	assemble: func(g Pair[K, R]) S    { return S{Zone: g.Key, Each: g.Value.F0 / float64(g.Value.F1)} }
//
// So both tiers, captures and the planner's field analysis need to know nothing of Summarize.

const summarizeExample = "for example, trips.Summarize(t => struct{Zone: t.Zone, Trips: agg.Count()})"

// splitter takes the lambda of one Summarize apart.
type splitter struct {
	*checker
	rowVariables map[types.Object]bool

	keys, arguments, results columns
	keyPlaces                []*ast.Expr // These are the fields of the summary that the keys go to.
	requests                 []aggregate.Request
	quantiles                []ast.Expr
}

// columns holds the fields of a generated struct, with their values where those are known.
type columns struct {
	fields []*types.Var
	values []ast.Expr
}

func (s *splitter) add(to *columns, t types.Type, value ast.Expr) (index int) {
	index = len(to.fields)
	to.fields, to.values = append(to.fields, s.field(columnName(index), t)), append(to.values, value)
	return index
}

func columnName(index int) string { return "F" + strconv.Itoa(index) }

func (c *checker) expandSummarize(call *ast.CallExpr) error {
	lit, _ := ast.Unparen(call.Args[1]).(*ast.FuncLit)
	summary := c.summaryOf(lit)
	if summary == nil {
		return c.errorAt(call.Args[1], "Summarize takes a lambda that gives one struct literal").
			WithHint("%s", summarizeExample)
	}
	s := &splitter{checker: c, rowVariables: map[types.Object]bool{}}
	opening := lit.Body.List[:len(lit.Body.List)-1]
	s.noteRowVariables(lit.Type.Params)
	s.noteRowVariables(&ast.BlockStmt{List: opening})
	structure := c.typeOf(summary).Underlying().(*types.Struct)
	for i := range summary.Elts {
		field, value := structure.Field(i), &summary.Elts[i]
		if keyed, ok := (*value).(*ast.KeyValueExpr); ok {
			field, value = c.round.Uses[keyed.Key.(*ast.Ident)].(*types.Var), &keyed.Value
		}
		if err := s.splitField(field, value); err != nil {
			return err
		}
	}
	summaryType := c.typeOf(lit).(*types.Signature).Results().At(0).Type()
	call.Fun = apiName("summarize", Callee(call.Fun))
	call.Args = slices.Concat(call.Args[:1], s.hiddenArguments(lit, summary, summaryType), call.Args[2:])
	return nil
}

// summaryOf returns the struct literal that a function's only return gives, or nil.
func (c *checker) summaryOf(lit *ast.FuncLit) *ast.CompositeLit {
	if lit == nil {
		return nil
	}
	returns := returnsOf(lit)
	if len(returns) != 1 || lit.Body.List[len(lit.Body.List)-1] != returns[0] || len(returns[0].Results) != 1 {
		return nil
	}
	summary, ok := ast.Unparen(returns[0].Results[0]).(*ast.CompositeLit)
	if ok {
		_, ok = c.typeOf(summary).Underlying().(*types.Struct)
	}
	if !ok {
		return nil
	}
	return summary
}

func (s *splitter) noteRowVariables(root ast.Node) {
	for n := range ast.Preorder(root) {
		if name, ok := n.(*ast.Ident); ok && s.round.Defs[name] != nil {
			s.rowVariables[s.round.Defs[name]] = true
		}
	}
}

// rowUse finds a name in e that belongs to a single row, or returns nil.
func (s *splitter) rowUse(e ast.Expr) *ast.Ident {
	for n := range ast.Preorder(e) {
		if name, ok := n.(*ast.Ident); ok && s.rowVariables[s.round.Uses[name]] {
			return name
		}
	}
	return nil
}

// splitField replaces the agg calls in a field's value by their results. A field that has none is a key.
func (s *splitter) splitField(field *types.Var, value *ast.Expr) (err error) {
	before := len(s.requests)
	*value = astutil.Apply(*value, func(cursor *astutil.Cursor) bool {
		call, _ := cursor.Node().(*ast.CallExpr)
		if typed := s.aggregateCall(call); typed != nil && err == nil {
			err = s.request(field.Name(), typed)
			cursor.Replace(groupPart(call.Pos(), "Value", columnName(s.add(&s.results, s.typeOf(call), nil))))
			return false
		}
		_, isFunction := cursor.Node().(*ast.FuncLit) // Its parameters would be out of scope in split.
		return !isFunction
	}, nil).(ast.Expr)
	if err != nil {
		return err
	}
	if len(s.requests) == before {
		return s.addKey(field, value)
	}
	if name := s.rowUse(*value); name != nil {
		return s.errorAt(name, "the field %s uses %s both inside and outside an agg call, but a group has many rows",
			field.Name(), name.Name).WithHint("aggregate this use too, as with agg.First, or make it a field of its own")
	}
	return nil
}

func (s *splitter) addKey(field *types.Var, value *ast.Expr) error {
	if why := api.UnfitKey(field.Type()); why != "" {
		return s.errorAt(*value, "the field %s has no agg call, so it is part of the group's key, but %s %s",
			field.Name(), s.show(field.Type()), why).WithHint("to take it from one of the group's rows, use agg.First")
	}
	s.add(&s.keys, field.Type(), *value)
	s.keyPlaces = append(s.keyPlaces, value)
	return nil
}

// aggregateCall returns the agg call that the user typed in call's place, or nil if there is none.
func (c *checker) aggregateCall(call *ast.CallExpr) *ast.CallExpr {
	if typed := c.unwrapped[call]; typed != nil {
		return typed
	}
	if call != nil && api.IsAggregate(c.round.Uses[Callee(call.Fun)]) {
		return call
	}
	return nil
}

// rowArguments returns the arguments of an agg call that are evaluated for each row.
func rowArguments(function string, call *ast.CallExpr) []ast.Expr {
	if name := aggregate.Func(function); name == aggregate.Quantile || name == aggregate.ApproxQuantile {
		return call.Args[:1]
	}
	return call.Args
}

func (s *splitter) request(field string, call *ast.CallExpr) error {
	name := Callee(call.Fun)
	if err := s.checkAggregate(name, call); err != nil {
		return err
	}
	request := aggregate.Request{Func: aggregate.Func(name.Name), Field: field}
	perRow := rowArguments(name.Name, call)
	for _, argument := range perRow {
		request.Arguments = append(request.Arguments, s.argumentIndex(argument))
	}
	var q ast.Expr = &ast.BasicLit{ValuePos: call.Pos(), Kind: token.INT, Value: "0"}
	if len(perRow) < len(call.Args) {
		q = call.Args[len(perRow)]
	}
	if row := s.rowUse(q); row != nil {
		return s.errorAt(row, "the quantile of agg.%s must be the same for all rows, so it cannot use %s",
			name.Name, row.Name)
	}
	s.requests, s.quantiles = append(s.requests, request), append(s.quantiles, q)
	return nil
}

func (s *splitter) checkAggregate(name *ast.Ident, call *ast.CallExpr) error {
	for _, argument := range call.Args {
		if _, isTuple := s.typeOf(argument).(*types.Tuple); isTuple {
			return s.errorAt(argument, "each argument of agg.%s must be one value", name.Name)
		}
		for n := range ast.Preorder(argument) {
			if inner, ok := n.(*ast.CallExpr); ok && s.aggregateCall(inner) != nil {
				return s.errorAt(inner, "an agg call cannot stand inside another").
					WithHint("to aggregate the groups' results, Summarize them again")
			}
		}
	}
	if t, why := api.UnfitForAggregate(name.Name, s.round.Instances[name].TypeArgs); why != "" {
		return s.errorAt(name, "agg.%s: %s %s", name.Name, s.show(t), why)
	}
	return nil
}

// argumentIndex gives an argument its field in split's result. Arguments that read the same field of the row share
// one, so that the engine can share their state too.
func (s *splitter) argumentIndex(argument ast.Expr) int {
	t := s.typeOf(argument)
	for i, earlier := range s.arguments.values {
		if isFieldPath(argument) && types.ExprString(earlier) == types.ExprString(argument) &&
			types.Identical(s.arguments.fields[i].Type(), t) {
			return i
		}
	}
	return s.add(&s.arguments, t, argument)
}

func isFieldPath(e ast.Expr) bool {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return isFieldPath(selector.X)
	}
	_, isName := e.(*ast.Ident)
	return isName
}

const groupName = "groupǁ"

// groupPart selects a part of assemble's parameter.
func groupPart(at token.Pos, path ...string) ast.Expr {
	var part ast.Expr = ident(groupName, at)
	for _, name := range path {
		part = &ast.SelectorExpr{X: part, Sel: ident(name, at)}
	}
	return part
}

// key puts the group's key in the summary, and returns its type and its value for a row. A single key is not wrapped
// in a struct, since the engine's tables are fastest with a plain string or number.
func (s *splitter) key(at token.Pos) (types.Type, ast.Expr) {
	if len(s.keyPlaces) == 1 {
		*s.keyPlaces[0] = groupPart(at, "Key")
		return s.keys.fields[0].Type(), s.keys.values[0]
	}
	for i, place := range s.keyPlaces {
		*place = groupPart(at, "Key", columnName(i))
	}
	t := types.NewStruct(s.keys.fields, nil)
	return t, s.composite(t, at, s.keys.values...)
}

// hiddenArguments returns the arguments that the hidden operator takes between the RDD and the number of partitions. It
// rewrites lit in place into the split function shown at the top of this file.
func (s *splitter) hiddenArguments(lit *ast.FuncLit, summary ast.Expr, summaryType types.Type) []ast.Expr {
	at := summary.Pos()
	keyType, key := s.key(at)
	argumentsType := types.NewStruct(s.arguments.fields, nil)
	row := instantiate("Pair", keyType, argumentsType)
	group := instantiate("Pair", keyType, types.NewStruct(s.results.fields, nil))

	lit.Type.Results = s.spellFields(types.NewTuple(s.field("", row)), false, lit.Pos())
	lit.Body.List[len(lit.Body.List)-1] =
		returning(s.composite(row, at, key, s.composite(argumentsType, at, s.arguments.values...)))
	assemble := s.literal(at, []*types.Var{s.field(groupName, group)}, summaryType, returning(summary))

	encoded, _ := json.Marshal(s.requests) // They are plain data.
	requests := &ast.BasicLit{ValuePos: at, Kind: token.STRING, Value: fmt.Sprintf("%q", encoded)}
	quantiles := s.composite(types.NewSlice(types.Typ[types.Float64]), at, s.quantiles...)
	return []ast.Expr{lit, s.composite(row, at), requests, quantiles, assemble, s.composite(group, at)}
}
