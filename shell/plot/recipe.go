package plot

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"time"

	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/interp/render"
)

const maxBars = 31 // the days of a month still fit

// Recipe is how a value of some type becomes a chart.
type Recipe struct {
	Code   string // It has the engine reduce the value to a few rows, which are its last value.
	Read   func(rows reflect.Value) Chart
	Counts bool // Each bar is how often an element occurs.
}

// For returns the recipe for the variable of that name and type.
func For(kind Kind, t types.Type, variable string) (Recipe, error) {
	source, element := asRDD(t, variable)
	if element == nil {
		return Recipe{}, errors.New("give an RDD, a slice or a map")
	}
	if pairs, key := asPairs(source, element); key != nil {
		return forPairs(kind, pairs, key)
	}
	if triples, x := asTriples(source, element); x != nil && (kind == Automatic || kind == Line) {
		return lines(triples, x), nil
	}
	if kind == Line || kind == Scatter {
		return Recipe{}, fmt.Errorf("a %s needs pairs of an x and a number, as in Map(r => KV(r.Day, r.Total))", kind)
	}
	if value := withoutOption(element); value != element && isContinuous(value) {
		source, element = source+".Present()", value
	}
	switch {
	case isTime(element, "Duration"):
		return histogram(source, true, func(x float64, _ int) string { return time.Duration(x).String() }), nil
	case isTime(element, "Time"):
		return calendar(source), nil
	case api.Is(element, "Date"):
		return calendar(source + ".Map(Date.Time)"), nil
	case api.Is(element, "Decimal"):
		return histogram(source+".Map(Decimal.Float64)", false, render.Number), nil
	case isContinuous(element):
		return histogram(source, is(element, types.IsInteger), render.Number), nil
	case isRecord(element):
		fields := element.Underlying().(*types.Struct)
		return Recipe{}, fmt.Errorf("its elements have many fields; Map them to one or two, as in Map(x => KV(x.%s, x.%s))",
			fields.Field(0).Name(), fields.Field(fields.NumFields()-1).Name())
	case types.Comparable(element) && !api.Is(element, "Pair"):
		recipe := largest(source + ".CountBy(x => x)")
		recipe.Counts = true
		return recipe, nil
	}
	return Recipe{}, errors.New("its elements must be numbers, pairs of a label and a number, or things to count")
}

const sumByKey = ".SumByKey()"

// asPairs takes Pairs, and other structs of two fields, whose second is a number. It returns code that makes them
// Pairs of the first and a float64, and the type of the first. That is nil for other elements.
func asPairs(source string, element types.Type) (code string, key types.Type) {
	structure, ok := element.Underlying().(*types.Struct)
	if !ok || structure.NumFields() != 2 || !structure.Field(0).Exported() || !structure.Field(1).Exported() {
		return "", nil
	}
	first, second := structure.Field(0), structure.Field(1)
	number := withoutOption(second.Type())
	if !isNumber(number) {
		return "", nil
	}
	source, value := present(source, second)
	return fmt.Sprintf("%s.Map(p => KV(p.%s, %s))", source, first.Name(), asFloat(value, number)), first.Type()
}

// present returns code for the rows in which a field is not None, and for the field's value in such a row p.
func present(source string, field *types.Var) (rows, value string) {
	value = "p." + field.Name()
	if api.Is(field.Type(), "Option") {
		return source + ".Filter(p => " + value + ".OK)", value + ".Value"
	}
	return source, value
}

// forPairs chooses by the key, unless the user has chosen. A label gets a bar, and a fraction a dot in a scatter.
// Whole numbers and times get bars while those fit, and then a line.
func forPairs(kind Kind, pairs string, key types.Type) (Recipe, error) {
	x := withoutOption(key)
	if kind == Bars || kind == Automatic && !isContinuous(x) {
		if api.UnfitKey(key) == "" {
			pairs += sumByKey
		}
		return largest(pairs), nil
	}
	if x != key {
		pairs += ".Filter((x, _) => x.OK).Map((x, y) => KV(x.Value, y))"
	}
	switch {
	case !isNumber(x) && !isTemporal(x):
		return Recipe{}, fmt.Errorf("the x of a %s must be a number, a time or a Date", kind)
	case kind == Line:
		return line(pairs, x), nil
	case kind == Scatter || is(x, types.IsFloat) || api.Is(x, "Decimal"):
		return scatter(pairs, x), nil
	}
	return barsOrLine(pairs, x), nil
}

func withoutOption(t types.Type) types.Type {
	if api.Is(t, "Option") {
		return api.Argument(t, 0)
	}
	return t
}

func isNumber(t types.Type) bool { return is(t, types.IsInteger|types.IsFloat) || api.Is(t, "Decimal") }

func isTemporal(t types.Type) bool { return isTime(t, "Time") || api.Is(t, "Date") }

// isContinuous reports whether t's values lie along an axis.
func isContinuous(t types.Type) bool {
	return isTemporal(t) || isTime(t, "Duration") || isNumber(t) && !isEnumeration(t)
}

// asRDD returns code that makes an RDD of the variable, and its element type, which is nil if there is no such code.
func asRDD(t types.Type, variable string) (code string, element types.Type) {
	if t == nil {
		return "", nil
	}
	if api.Is(t, "RDD") {
		return variable, api.Argument(t, 0)
	}
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return "sc.Parallelize(" + variable + ")", t.Elem()
	case *types.Array:
		return "sc.Parallelize(" + variable + "[:])", t.Elem()
	case *types.Map:
		pair, _ := types.Instantiate(nil, api.Lookup("Pair").Type(), []types.Type{t.Key(), t.Elem()}, false)
		return fmt.Sprintf("sc.Parallelize(slices.Collect(maps.Keys(%s))).Map(k => KV(k, %[1]s[k]))", variable), pair
	}
	return "", nil
}

func is(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// isRecord reports whether t has too many fields to be a label. Three are too many if the last is a number, as in the
// result of a Summarize.
func isRecord(t types.Type) bool {
	structure, ok := t.Underlying().(*types.Struct)
	if !ok || structure.NumFields() < 3 || types.NewMethodSet(t).Lookup(nil, "String") != nil {
		return false
	}
	return structure.NumFields() > 3 || isNumber(withoutOption(structure.Field(2).Type()))
}

func isTime(t types.Type, name string) bool {
	return types.TypeString(types.Unalias(t), nil) == "time."+name
}

// isEnumeration reports whether t's values are names, as those of time.Weekday are.
func isEnumeration(t types.Type) bool {
	return is(t, types.IsInteger) && types.NewMethodSet(t).Lookup(nil, "String") != nil
}

// largest asks for one pair more than fits, to learn whether any is left out.
func largest(pairs string) Recipe {
	return Recipe{
		Code: fmt.Sprintf("%s.TopBy(%d, (_, n) => n)", pairs, maxBars+1),
		Read: func(rows reflect.Value) Chart { return pairBars(rows, maxBars) },
	}
}
