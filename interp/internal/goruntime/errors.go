package goruntime

import (
	"reflect"
	"runtime"
	"unsafe"
)

// Most run-time errors can be had by making the mistake. These name types or lengths that are known only at run
// time, so they are filled in by reflection.

// AssertionError returns the error of x.(asserted). static is the type of x and may be nil, concrete is its dynamic
// type or nil, and missingMethod is the first method of an asserted interface that concrete lacks.
func AssertionError(static, concrete, asserted reflect.Type, missingMethod string) error {
	err := new(runtime.TypeAssertionError)
	fields := reflect.ValueOf(err).Elem()
	setField(fields, "_interface", DescriptorOf(static))
	setField(fields, "concrete", DescriptorOf(concrete))
	setField(fields, "asserted", DescriptorOf(asserted))
	setField(fields, "missingMethod", missingMethod)
	return err
}

// WithBounds returns a copy of an error about an index, a slice expression or a slice's conversion, with other numbers.
// x is the number at fault, and y is the length or capacity that it was compared with.
func WithBounds(provoked any, x, y int) error {
	fields := reflect.New(reflect.TypeOf(provoked)).Elem()
	fields.Set(reflect.ValueOf(provoked))
	setField(fields, "x", int64(x))
	setField(fields, "y", y)
	return fields.Interface().(error)
}

// PlainError returns a run-time error whose text is message, with no "runtime error: " before it.
func PlainError(message string) (err error) {
	defer func() { err = reflect.ValueOf(message).Convert(reflect.TypeOf(recover())).Interface().(error) }()
	close(chan int(nil))
	return nil
}

// setField panics if the field is missing or has another size, which Check reports.
func setField[T any](fields reflect.Value, name string, value T) {
	field := fields.FieldByName(name)
	if field.Type().Size() != unsafe.Sizeof(value) {
		panic("the field " + name + " has another size")
	}
	*(*T)(field.Addr().UnsafePointer()) = value
}
