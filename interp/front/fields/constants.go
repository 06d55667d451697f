package fields

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"time"

	"github.com/ferro/ferro/core/kernel"
)

// This file computes the values that fields are compared with. It does arithmetic only on int, int64, float64 and
// time.Time, for which that is the same here as in the user's code.

func knownAs[T any](v T) value { return known{reflect.ValueOf(v)} }

func basicKind(t types.Type) types.BasicKind {
	if !is[*types.Basic](t) {
		return types.Invalid
	}
	return types.Default(t).Underlying().(*types.Basic).Kind()
}

// constantValue converts a constant, which may be nil, of type t.
func constantValue(c constant.Value, t types.Type) value {
	switch info := basicInfo(t); {
	case c == nil:
	case info&types.IsBoolean != 0:
		return knownAs(constant.BoolVal(c))
	case info&types.IsString != 0:
		return knownAs(constant.StringVal(c))
	case isNarrowInt(basicKind(t)):
		n, _ := constant.Int64Val(constant.ToInt(c))
		return known{reflect.ValueOf(n).Convert(primitives[basicKind(t)].Type().Reflect)}
	case info&types.IsUnsigned != 0:
		n, _ := constant.Uint64Val(constant.ToInt(c))
		return knownAs(n)
	case info&types.IsInteger != 0:
		n, _ := constant.Int64Val(constant.ToInt(c))
		return knownAs(n)
	case basicKind(t) == types.Float32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		return knownAs(x)
	case info&types.IsFloat != 0:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return knownAs(x)
	}
	return nil
}

// constantList is the value of a slice literal that holds only constants of a basic type, or nil.
func (t *translator) constantList(literal *ast.CompositeLit) value {
	slice, isSlice := t.Info.TypeOf(literal).Underlying().(*types.Slice)
	if !isSlice || basicInfo(slice.Elem()) == 0 || len(literal.Elts) == 0 {
		return nil
	}
	var list reflect.Value
	for _, element := range literal.Elts {
		k, ok := constantValue(t.Info.Types[element].Value, slice.Elem()).(known)
		if !ok {
			return nil
		}
		if !list.IsValid() {
			list = reflect.Zero(reflect.SliceOf(k.Type()))
		}
		list = reflect.Append(list, k.Value)
	}
	return known{list}
}

func libraryVariable(v *types.Var) value {
	if v.Pkg().Path() == "time" && v.Name() == "UTC" {
		return knownAs(time.UTC)
	}
	return nil
}

// arithmetic is `x op y`, whose result is of the given kind.
func arithmetic(x value, op token.Token, y value, kind types.BasicKind) value {
	if result := folded(x, op, y, kind); result != nil {
		return result
	}
	if operation, ok := operations[op]; ok {
		return compute(x, operation, y, kind)
	}
	return computeBits(x, op, y, kind)
}

// folded is arithmetic on two known values. It returns nil for any others.
func folded(x value, op token.Token, y value, kind types.BasicKind) value {
	a, isKnown := x.(known)
	b, isAlsoKnown := y.(known)
	switch {
	case !isKnown || !isAlsoKnown:
	case isWideInt(kind) && a.CanInt() && b.CanInt():
		return calculate(a.Int(), op, b.Int())
	case kind == types.Float64 && a.CanFloat() && b.CanFloat():
		return calculate(a.Float(), op, b.Float())
	}
	return nil
}

func calculate[T int64 | float64](a T, op token.Token, b T) value {
	switch op {
	case token.ADD:
		return knownAs(a + b)
	case token.SUB:
		return knownAs(a - b)
	case token.MUL:
		return knownAs(a * b)
	}
	return nil
}

// convert is the conversion of v from a type of one kind to a type of another.
func convert(v value, from, kind types.BasicKind) value {
	switch k, ok := v.(known); {
	case !ok || !k.CanInt():
	case isWideInt(kind):
		return knownAs(k.Int())
	case kind == types.Float64:
		return knownAs(float64(k.Int()))
	}
	return computeConversion(v, from, kind)
}

// timeArithmetic models time.Date, Time.Add or Time.AddDate. Calendar arithmetic is done only in UTC, since an
// executor may have another local zone than the driver.
func timeArithmetic(name string) model {
	return func(a *analysis, arguments []value, at kernel.Frame) value {
		a.read(record(arguments), at)
		var (
			n     []int
			start time.Time
			zone  *time.Location
		)
		for _, argument := range arguments {
			switch k, ok := argument.(known); {
			case !ok:
			case k.CanInt():
				n = append(n, int(k.Int()))
			case k.Type() == reflect.TypeFor[time.Time]():
				start = k.Interface().(time.Time)
				zone = start.Location()
			case k.Type() == reflect.TypeFor[*time.Location]():
				zone = k.Interface().(*time.Location)
			}
		}
		switch isComplete := zone != nil && len(n) == len(arguments)-1; {
		case isComplete && name == "(time.Time).Add":
			return knownAs(start.Add(time.Duration(n[0])))
		case isComplete && zone == time.UTC && name == "time.Date":
			return knownAs(time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], n[5], n[6], zone))
		case isComplete && zone == time.UTC:
			return knownAs(start.AddDate(n[0], n[1], n[2]))
		case zone == time.UTC && name == "time.Date" && a.areZero(arguments[3:7], at):
			return computeCall("time.Date at midnight", arguments[:3]...).orUnknown()
		case name == "(time.Time).AddDate":
			years := arithmetic(arguments[1], token.MUL, knownAs(12), types.Int)
			months := arithmetic(years, token.ADD, arguments[2], types.Int)
			return computeCall("time.Time plus months and days", arguments[0], months, arguments[3]).orUnknown()
		case zone == nil && name == "time.Date":
			a.mayPanic()
		}
		return nil
	}
}

func (a *analysis) areZero(values []value, at kernel.Frame) bool {
	numbers, areKnown := a.integers(values, at)
	return areKnown && slices.Min(numbers) == 0 && slices.Max(numbers) == 0
}
