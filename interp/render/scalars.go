package render

import (
	"reflect"

	"github.com/ferro/ferro/core/scalar"
)

// The API's types are known here by their tags, since their methods may be out of reach: in an error's element, in an
// unexported field, or in a type that is declared as one of them.

func isOption(t reflect.Type) bool { return isTaggedPair(t, "option") }

func isPair(t reflect.Type) bool { return isTaggedPair(t, "pair") }

func isTaggedPair(t reflect.Type, tag string) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).Tag.Get("ferro") == tag
}

func isDateOrDecimal(t reflect.Type) bool { return scalar.IsDate(t) || scalar.IsDecimal(t) }

func dateOrDecimalText(v reflect.Value) string {
	if scalar.IsDate(v.Type()) {
		return scalar.Date{Days: int32(v.Field(0).Int())}.String()
	}
	// Neither call can overflow, since v holds the result. Adding a zero gives it the scale that it prints with.
	number, _ := scalar.FromInt128(v.Field(1).Int(), v.Field(0).Uint(), int(v.Field(2).Uint()))
	number, _ = number.Add(scalar.FromInt64(0, int(v.Field(3).Uint())))
	return number.String()
}
