package plot

import (
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"time"

	"github.com/ferro/ferro/interp/front/api"
)

const maxBars = 31 // the days of a month still fit

// Recipe is how a value of some type becomes bars.
type Recipe struct {
	Code   string // an expression, which has the engine reduce the value to a few rows
	Read   func(rows reflect.Value) (bars []Bar, isCut bool)
	Counts bool // each bar is how often an element occurs
}

// For returns the recipe for the variable of that name and type.
func For(t types.Type, variable string) (Recipe, error) {
	source, element := asRDD(t, variable)
	switch {
	case element == nil:
		return Recipe{}, errors.New("give an RDD, a slice or a map")
	case isTime(element, "Duration"):
		return histogram(source, true, func(x float64, _ int) string { return time.Duration(x).String() }), nil
	case isTime(element, "Time"):
		return calendar(source), nil
	case is(element, types.IsInteger|types.IsFloat) && !isEnumeration(element):
		return histogram(source, is(element, types.IsInteger), number), nil
	case api.Is(element, "Pair") && is(api.Argument(element, 1), types.IsInteger|types.IsFloat):
		if key := api.Argument(element, 0); is(key, types.IsConstType) || isTime(key, "Time") {
			source += ".MapValues(n => float64(n))" + sumByKey
		}
		return largest(source), nil
	case isRecord(element):
		first := element.Underlying().(*types.Struct).Field(0).Name()
		return Recipe{}, fmt.Errorf("its elements have many fields; Map them to one, as in Map(x => x.%s)", first)
	case types.Comparable(element) && !api.Is(element, "Pair"):
		recipe := largest(source + countEach)
		recipe.Counts = true
		return recipe, nil
	}
	return Recipe{}, errors.New("its elements must be numbers, pairs of a label and a number, or things to count")
}

const (
	sumByKey  = ".ReduceByKey((a, b) => a + b)"
	countEach = ".Map(x => KV(x, 1))" + sumByKey
)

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

// isRecord reports whether t has too many fields to be a label.
func isRecord(t types.Type) bool {
	structure, ok := t.Underlying().(*types.Struct)
	return ok && structure.NumFields() > 3 && types.NewMethodSet(t).Lookup(nil, "String") == nil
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
		Read: func(rows reflect.Value) ([]Bar, bool) { return pairBars(rows, maxBars) },
	}
}
