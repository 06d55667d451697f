package batch

import (
	"reflect"

	"github.com/ferro/ferro/core/scalar"
)

// These methods answer what the engine asks about a type, so that it need not use package reflect itself.

// Flat reports whether values hold no pointers at all.
func (t *Type) Flat() bool { return t.kind == kindFlat }

// Mutable reports whether two shallow copies of a value could see each other's changes.
func (t *Type) Mutable() bool { return t.mutable }

// HasStrings reports whether values may hold or reach strings.
func (t *Type) HasStrings() bool { return t.hasStrings }

// Viewable reports whether decoding mostly points into the encoded bytes. It is then so cheap that keeping values
// encoded is no slower than keeping them decoded.
func (t *Type) Viewable() bool { return !t.scattered && !t.cyclic }

// IsPair reports whether t is the API's Pair.
func (t *Type) IsPair() bool { return t.Key != nil }

// Elem is the type of a slice's elements.
func (t *Type) Elem() *Type { return t.elem }

// Whole is t as a field of itself, for operators whose key is the whole element.
func (t *Type) Whole() *Field { return &Field{Type: t} }

// Fields lists the fields of a struct, which the caller must not change. It is empty for any other type, and for a time
// or an IP address, which count as single values.
func (t *Type) Fields() []Field { return t.fields }

// IsRecord reports whether t is a struct that users see as its fields. A Date or a Decimal is not one.
func (t *Type) IsRecord() bool {
	return t.Reflect.Kind() == reflect.Struct && t.kind != kindAddr && !t.IsTemporal() && !t.IsDecimal()
}

// IsDecimal reports whether t is the API's Decimal.
func (t *Type) IsDecimal() bool { return scalar.IsDecimal(t.Reflect) }

// IsTemporal reports whether t is a Date or a time.
func (t *Type) IsTemporal() bool { return scalar.IsTemporal(t.Reflect) }

// IsString reports whether t's underlying type is string.
func (t *Type) IsString() bool { return t.kind == kindString }

// IsInteger reports whether t's underlying type is one of Go's integers.
func (t *Type) IsInteger() bool {
	return t.Reflect.Kind() >= reflect.Int && t.Reflect.Kind() <= reflect.Uintptr
}

// IsInt64 reports whether t's underlying type is int64, or an int of that size.
func (t *Type) IsInt64() bool {
	return t.Reflect.Kind() == reflect.Int64 || t.Reflect.Kind() == reflect.Int && t.Size == 8
}

// IsFloat64 reports whether t's underlying type is float64.
func (t *Type) IsFloat64() bool { return t.Reflect.Kind() == reflect.Float64 }

// HasKindOf reports whether two types are both strings, say, or both int32s, whatever they are called.
func (t *Type) HasKindOf(other *Type) bool { return t.Reflect.Kind() == other.Reflect.Kind() }

// IsReference reports whether t is a string, slice, map, pointer or interface, whose content lies elsewhere.
func (t *Type) IsReference() bool {
	switch t.Reflect.Kind() {
	case reflect.String, reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface:
		return true
	}
	return false
}

// HasMethods reports whether t itself has exported methods.
func (t *Type) HasMethods() bool { return t.Reflect.NumMethod() > 0 }

// String is the type's name, as %T prints it.
func (t *Type) String() string { return t.Reflect.String() }
