package wire

import (
	"reflect"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/batch"
)

// coding is what has been worked out about a type in order to write and read its values. It links to the codings of a
// struct's fields, since looking a type up costs more than copying a small field.
type coding struct {
	*batch.Type
	typ     reflect.Type
	special *special // It is nil if the type is written part by part.
	fields  []field  // Those of a struct that are written.
}

type field struct {
	*coding
	offset   uintptr
	isHandle bool // of a broadcast or an accumulator
}

var codings sync.Map // by reflect.Type

func codingOf(t reflect.Type) *coding {
	if known, ok := codings.Load(t); ok {
		return known.(*coding)
	}
	c := &coding{Type: batch.TypeOf(t), typ: t}
	if !c.Flat() {
		c.special = findSpecial(t)
		if t.Kind() == reflect.Struct {
			c.fields = fieldsOf(t)
		}
	}
	codings.Store(t, c)
	return c
}

func fieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		if t == reflect.TypeFor[strings.Builder]() && f.Type.Kind() == reflect.Pointer {
			continue // a Builder points at itself to detect copies
		}
		isHandle := f.Type.Kind() == reflect.UnsafePointer && f.Tag.Get("ferro") == "shared"
		fields = append(fields, field{codingOf(f.Type), f.Offset, isHandle})
	}
	return fields
}
