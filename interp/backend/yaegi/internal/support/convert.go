package support

import (
	"reflect"
	"sync/atomic"
	"unsafe"
)

// AtomicInt32 is a type that a pointer is converted to in order to load an int32 from it atomically.
// A conversion costs a tenth of a call, and units poll a flag in every loop.
type AtomicInt32 uintptr

// Convert is yaegi's hook for conversions. yaegi's own cannot cast pointers, and rounds twice on the way to float32.
func Convert(from, to reflect.Type) func(src, dst reflect.Value) {
	switch zero := reflect.Zero(from); {
	case to == reflect.TypeFor[AtomicInt32]():
		return func(src, dst reflect.Value) { dst.SetUint(uint64(atomic.LoadInt32((*int32)(src.UnsafePointer())))) }
	case to.Kind() == reflect.Pointer:
		return func(src, dst reflect.Value) {
			*(*unsafe.Pointer)(unsafe.Pointer(dst.UnsafeAddr())) = src.UnsafePointer()
		}
	case to.Kind() == reflect.UnsafePointer && from.Kind() == reflect.Uintptr:
		return func(src, dst reflect.Value) { dst.SetPointer(as[unsafe.Pointer](uintptr(src.Uint()))) }
	case to.Kind() == reflect.UnsafePointer:
		return func(src, dst reflect.Value) { dst.SetPointer(src.UnsafePointer()) }
	case from.Kind() == reflect.UnsafePointer:
		return func(src, dst reflect.Value) { dst.SetUint(uint64(src.Pointer())) }
	case zero.CanInt():
		return convertNumber(reflect.Value.Int, to.Kind())
	case zero.CanUint():
		return convertNumber(reflect.Value.Uint, to.Kind())
	case zero.CanFloat():
		return convertNumber(reflect.Value.Float, to.Kind())
	case zero.CanComplex():
		return func(src, dst reflect.Value) { dst.SetComplex(src.Complex()) }
	}
	return nil
}

func convertNumber[N int64 | uint64 | float64](
	get func(reflect.Value) N, to reflect.Kind,
) func(src, dst reflect.Value) {
	// A float that is out of range converts as the machine's instruction for that width does.
	switch to {
	case reflect.Int8, reflect.Int16, reflect.Int32:
		return func(src, dst reflect.Value) { dst.SetInt(int64(int32(get(src)))) }
	case reflect.Int, reflect.Int64:
		return func(src, dst reflect.Value) { dst.SetInt(int64(get(src))) }
	case reflect.Uint8, reflect.Uint16:
		return func(src, dst reflect.Value) { dst.SetUint(uint64(uint16(get(src)))) }
	case reflect.Uint32:
		return func(src, dst reflect.Value) { dst.SetUint(uint64(uint32(get(src)))) }
	case reflect.Float32:
		return func(src, dst reflect.Value) { dst.SetFloat(float64(float32(get(src)))) }
	case reflect.Float64:
		return func(src, dst reflect.Value) { dst.SetFloat(float64(get(src))) }
	}
	return func(src, dst reflect.Value) { dst.SetUint(uint64(get(src))) }
}

// Min is the built-in min for floats.
func Min(a, b float64) float64 { return min(a, b) }

// Max is the built-in max for floats.
func Max(a, b float64) float64 { return max(a, b) }

// Complex is the built-in complex.
func Complex(re, im float64) complex128 { return complex(re, im) }

// Real is the built-in real.
func Real(c complex128) float64 { return real(c) }

// Imag is the built-in imag.
func Imag(c complex128) float64 { return imag(c) }

// Printer returns the built-in print for one value of a shape.
func Printer(shape reflect.Type) any {
	switch zero := reflect.Zero(shape); {
	case zero.CanInt():
		return func(n int64) { print(n) }
	case zero.CanUint():
		return func(n uint64) { print(n) }
	}
	return map[reflect.Type]any{
		boolType: printAs[bool, bool], reflect.TypeFor[string](): printAs[string, string],
		reflect.TypeFor[float32](): printAs[float32, float32], reflect.TypeFor[float64](): printAs[float64, float64],
		reflect.TypeFor[complex64]():  printAs[complex64, complex64],
		reflect.TypeFor[complex128](): printAs[complex128, complex128],
		pointerType:                   printAs[*byte, unsafe.Pointer], reflect.TypeFor[Slice](): printAs[[]byte, Slice],
		reflect.TypeFor[Iface](): printAs[any, Iface],
	}[shape]
}

func printAs[T, Shape any](value Shape) { print(as[T](value)) }
