package column

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/scalar"
)

// Use says whether rows are being read or saved. A type may have methods for only one of the two, such as MarshalText
// without UnmarshalText. For the other it is handled by its kind, like a type with no methods.
type Use int

// The uses.
const (
	Reading Use = iota
	Saving
)

var (
	textMethods = [...]reflect.Type{
		Reading: reflect.TypeFor[encoding.TextUnmarshaler](), Saving: reflect.TypeFor[encoding.TextMarshaler](),
	}
	jsonMethods = [...]reflect.Type{
		Reading: reflect.TypeFor[json.Unmarshaler](), Saving: reflect.TypeFor[json.Marshaler](),
	}
)

// IsText reports whether t is stored as the text that its own method reads or writes, as netip.Addr is.
func (u Use) IsText(t reflect.Type) bool { return isScalar(t) || implements(t, textMethods[u]) }

// IsJSON reports whether t reads or writes its own JSON.
func (u Use) IsJSON(t reflect.Type) bool { return !isStandardText(t) && implements(t, jsonMethods[u]) }

// implements reports whether t or a pointer to it has the method. It is false for a struct that gets the method from an
// embedded field and has other fields too, since the method would lose those.
func implements(t, method reflect.Type) bool {
	if IsTime(t) || !reflect.PointerTo(t).Implements(method) {
		return false
	}
	if t.Kind() == reflect.Struct && t.NumField() > 1 {
		for f := range t.Fields() {
			if f.Anonymous && (f.Type.Implements(method) || reflect.PointerTo(f.Type).Implements(method)) {
				return false
			}
		}
	}
	return true
}

// isScalar reports whether t is the API's Date or Decimal, which this package reads and writes without their methods.
func isScalar(t reflect.Type) bool { return scalar.IsDate(t) || scalar.IsDecimal(t) }

// isStandardText reports whether t is stored as text, and is not one of the user's types.
func isStandardText(t reflect.Type) bool {
	switch t.PkgPath() {
	case "net", "net/netip", "math/big":
		return reflect.PointerTo(t).Implements(textMethods[Reading])
	}
	return isScalar(t)
}

// MayCall reports whether this use of t may run a method of a type that is not the standard library's.
func (u Use) MayCall(t reflect.Type) bool { return u.mayCall(t, map[reflect.Type]bool{}) }

func (u Use) mayCall(t reflect.Type, seen map[reflect.Type]bool) bool {
	if seen[t] || IsTime(t) || isStandardText(t) {
		return false
	}
	seen[t] = true
	if u.IsText(t) || u.IsJSON(t) {
		return true
	}
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			if u.mayCall(f.Type, seen) {
				return true
			}
		}
	case reflect.Map:
		return u.mayCall(t.Key(), seen) || u.mayCall(t.Elem(), seen)
	case reflect.Slice, reflect.Array, reflect.Pointer:
		return u.mayCall(t.Elem(), seen)
	}
	return t.Kind() == reflect.Interface && u == Saving
}

func textParser(t reflect.Type) Parser {
	standard := isStandardText(t)
	return func(text string, p unsafe.Pointer) error {
		if standard {
			text = strings.TrimSpace(text)
		}
		switch err := reflect.NewAt(t, p).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); {
		case err == nil:
			return nil
		case standard:
			return fmt.Errorf("is not a %s", t)
		default:
			return fmt.Errorf("is not a %s: %s", NameOf(t), err.Error()) // not wrapped, or an EOF would seem to be the file's
		}
	}
}

func textFormatter(t reflect.Type) Formatter {
	return func(dst []byte, p unsafe.Pointer) []byte {
		text, err := reflect.NewAt(t, p).Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			panic(&FormatError{fmt.Errorf("%s.MarshalText: %w", NameOf(t), err)})
		}
		return append(dst, text...)
	}
}

// FormatError is what a Formatter panics with when a type's MarshalText fails. No other Formatter can fail, so they
// return no error, and their callers need not check one for each cell.
type FormatError struct{ error }

// NameOf is t as users write it.
func NameOf(t reflect.Type) string { return strings.ReplaceAll(t.String(), "main.", "") }
