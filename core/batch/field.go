package batch

import "reflect"

// FieldOf returns field i of a struct type.
func FieldOf(t reflect.Type, i int) Field {
	f := t.Field(i)
	return Field{Type: TypeOf(f.Type), Name: f.Name, Offset: f.Offset}
}

// Then returns a field of f's type as a field of the struct that f is in.
func (f Field) Then(inner *Field) Field {
	return Field{Type: inner.Type, Name: inner.Name, Offset: f.Offset + inner.Offset}
}
