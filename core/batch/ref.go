package batch

import (
	"reflect"
	"unsafe"
)

// Ref refers to one value: an element of a batch, or a field of one. The zero Ref refers to nothing.
//
// It is how the operators hold a row. Unlike a pointer, it allows no arithmetic and no conversion: the value is reached
// through a Type, or through Deref. It is one word, and its methods inline, so it costs what a pointer does.
type Ref struct{ p unsafe.Pointer }

// RefTo refers to a variable.
func RefTo[T any](variable *T) Ref { return Ref{unsafe.Pointer(variable)} }

// RefAt refers to the value at an address. It is for the packages that compute addresses themselves.
func RefAt(address unsafe.Pointer) Ref { return Ref{address} }

// Deref returns the value that r refers to, which must have the layout of a T.
func Deref[T any](r Ref) *T { return (*T)(r.p) }

// IsNil reports whether r refers to nothing.
func (r Ref) IsNil() bool { return r.p == nil }

// Field refers to a field of the value.
func (r Ref) Field(f *Field) Ref { return Ref{unsafe.Add(r.p, f.Offset)} }

// Slice views the value as a batch of one element.
func (r Ref) Slice() Slice { return One(r.p) }

// Repeat views the value as a column that holds it n times.
func (r Ref) Repeat(n int) Column { return Repeat(r.p, n) }

// Ref refers to value i.
func (c Column) Ref(i int) Ref { return Ref{c.At(i)} }

// Ref refers to s[i].
func (t *Type) Ref(s Slice, i int) Ref { return Ref{t.At(s, i)} }

// Assign makes dst a shallow copy of src.
func (t *Type) Assign(dst, src Ref) { t.Set(dst.p, src.p) }

// First refers to s[0].
func (s Slice) First() Ref { return Ref{s.Data} }

// Value is a value together with its type, for the few that travel alone, such as a broadcast or a column's minimum.
// The zero Value holds nothing.
type Value struct {
	Type *Type
	Ref  Ref
}

// Field returns a field of the value.
func (v Value) Field(f *Field) Value { return Value{f.Type, v.Ref.Field(f)} }

// Reflect returns the value for code that prints it.
func (v Value) Reflect() reflect.Value { return v.Type.value(v.Ref.p) }

// CopyData returns a deep copy of a variable of the driver's, and the wholes within that copy. It fails with a
// *CopyError if the variable reaches anything but data, such as a function or a channel.
func (v Value) CopyData() (Value, Wholes, error) {
	refuse := func(unsafe.Pointer) error { return &CopyError{What: "a function"} }
	copier := &Copier{Func: refuse}
	copied, err := copier.Variable(v.Type.Reflect, v.Ref.p)
	if wholes := copier.Overlapping(); len(wholes) > 0 {
		copier = &Copier{Func: refuse, Wholes: wholes}
		copied, err = copier.Variable(v.Type.Reflect, v.Ref.p)
	}
	return Value{v.Type, Ref{copied}}, copier.CopiedWholes(), err
}
