package yaegi

import (
	"os"
	"strconv"
	"testing"
	"unsafe"
)

const kernels = `
import ("strings"; "sync/atomic")
type Pair[K, V any] struct { Key K; Value V }
func mapBatch[T, U any](stop *int32, from, to unsafe.Pointer, f func(T) U) {
	in, out := *(*[]T)(from), *(*[]U)(to)
	for i := range in {
		if atomic.LoadInt32(stop) != 0 { panic("stopped") }
		out[i] = f(in[i])
	}
}
func arithmetic(stop *int32, in, out unsafe.Pointer) { mapBatch(stop, in, out, func(x int) int { return x*x + 1 }) }
func pair(stop *int32, in, out unsafe.Pointer) {
	mapBatch(stop, in, out, func(w string) Pair[string, int] { return Pair[string, int]{strings.ToUpper(w), 1} })
}
var dynamic func(int) int
func funcValue(stop *int32, in, out unsafe.Pointer) {
	dynamic = func(x int) int { return x + int(*stop) }
	mapBatch(stop, in, out, dynamic)
}
func count(stop *int32, in, out unsafe.Pointer) {
	counts := map[string]int{}
	mapBatch(stop, in, out, func(w string) int { counts[w]++; return 0 })
}
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
`

func BenchmarkElement(b *testing.B) {
	const batch = 1000
	l := load(b, kernels, "arithmetic", "pair", "funcValue", "count")
	numbers, words, out := make([]int, batch), make([]string, batch), make([]struct {
		string
		int
	}, batch)
	for i := range words {
		words[i] = strconv.Itoa(i % 50)
	}
	results := make([]int, batch)
	for _, kernel := range []struct {
		name    string
		in, out unsafe.Pointer
	}{
		{"arithmetic", unsafe.Pointer(&numbers), unsafe.Pointer(&results)},
		{"pair", unsafe.Pointer(&words), unsafe.Pointer(&out)},
		{"funcValue", unsafe.Pointer(&numbers), unsafe.Pointer(&results)},
		{"count", unsafe.Pointer(&words), unsafe.Pointer(&results)},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			run, stop := get[func(*int32, unsafe.Pointer, unsafe.Pointer)](l, kernel.name), new(int32)
			for b.Loop() {
				run(stop, kernel.in, kernel.out)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/batch, "ns/element")
		})
	}
}

func BenchmarkCall(b *testing.B) {
	const calls = 1973 // in fib(15)
	fib := get[func(int) int](load(b, kernels, "fib"), "fib")
	for b.Loop() {
		fib(15)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/calls, "ns/call")
}

func BenchmarkStart(b *testing.B) {
	long, err := os.ReadFile("testdata/programs/types.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range [][2]string{{"small", unit(kernels, "arithmetic", "pair", "funcValue", "count", "fib")},
		{"long", asUnit(string(long))}} {
		b.Run("prepare/"+size[0], func(b *testing.B) {
			for b.Loop() {
				prepare(b, &shared, size[1])
			}
		})
		b.Run("load/"+size[0], func(b *testing.B) {
			program := prepare(b, &shared, size[1])
			for b.Loop() {
				link(b, program, nil)
			}
		})
	}
}
