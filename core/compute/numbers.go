package compute

import (
	"math"
	"math/bits"
	"reflect"
	"sort"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/scalar"
)

// Number does arithmetic on batches of one numeric type.
type Number interface {
	// Store writes a finished sum as a number of this type. It fails if the sum does not fit.
	Store(result unsafe.Pointer, total Total) error
	// Sum adds the rows to the number at total, for an accumulator. An integer wraps around, as with Go's +=.
	Sum(total unsafe.Pointer, rows batch.Slice)

	addTo(total *Total, rows batch.Slice) error
	floats(rows batch.Slice, out []float64)
}

// NumberOf returns nil if t is no number.
func NumberOf(t *batch.Type) Number {
	if scalar.IsDecimal(t.Reflect) {
		return decimals{}
	}
	return numbers[t.Reflect.Kind()]
}

var numbers = map[reflect.Kind]Number{
	reflect.Int: integers[int]{}, reflect.Int8: integers[int8]{}, reflect.Int16: integers[int16]{},
	reflect.Int32: integers[int32]{}, reflect.Int64: integers[int64]{},
	reflect.Uint: integers[uint]{}, reflect.Uint8: integers[uint8]{}, reflect.Uint16: integers[uint16]{},
	reflect.Uint32: integers[uint32]{}, reflect.Uint64: integers[uint64]{},
	reflect.Float32: floats[float32]{}, reflect.Float64: floats[float64]{},
}

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

type (
	integers[T integer]         struct{ builtin[T] }
	floats[T float32 | float64] struct{ builtin[T] }
	decimals                    struct{}

	// builtin has what is the same for all of Go's own numbers.
	builtin[T integer | float32 | float64] struct{}
)

func (builtin[T]) Sum(total unsafe.Pointer, rows batch.Slice) {
	for _, x := range batch.As[T](rows) {
		*(*T)(total) += x
	}
}

func (builtin[T]) floats(rows batch.Slice, out []float64) {
	for i, x := range batch.As[T](rows) {
		out[i] = float64(x)
	}
}

// Sum panics on overflow, as Decimal's own Add does.
func (d decimals) Sum(total unsafe.Pointer, rows batch.Slice) {
	wide := Total{Decimal: *(*scalar.Decimal)(total)}
	if err := d.addTo(&wide, rows); err != nil {
		panic(err)
	}
	*(*scalar.Decimal)(total) = wide.Decimal
}

func (decimals) floats(rows batch.Slice, out []float64) {
	for i, x := range batch.As[scalar.Decimal](rows) {
		out[i] = x.Float64()
	}
}

func (o *operator) eachFloats(use func([]float64)) error {
	var floats []float64
	arithmetic := NumberOf(o.in())
	return o.each(func(rows batch.Slice) error {
		floats = sized(floats, rows.Len)
		arithmetic.floats(rows, floats)
		use(floats)
		return nil
	})
}

// Moments summarises numbers. It keeps deviations from the mean, since sums of squares cancel out for large, close
// values. Its products are converted before they are added, so that no machine fuses the two.
type Moments struct {
	Count                        int
	Sum, Mean, Squares, Min, Max float64
}

// NoMoments is the summary of nothing.
func NoMoments() Moments { return Moments{Min: math.Inf(1), Max: math.Inf(-1)} }

func (m *Moments) add(x float64) {
	m.Count++
	delta := x - m.Mean
	m.Mean += delta / float64(m.Count)
	m.Squares += float64(delta * (x - m.Mean))
	m.Sum, m.Min, m.Max = m.Sum+x, min(m.Min, x), max(m.Max, x)
}

// Merge adds what other summarises.
func (m *Moments) Merge(other Moments) {
	if m.Count == 0 {
		*m = other
		return
	}
	if other.Count == 0 {
		return
	}
	share, delta := float64(other.Count)/float64(m.Count+other.Count), other.Mean-m.Mean
	m.Mean += float64(delta * share)
	m.Squares += other.Squares + float64(delta*delta*share*float64(m.Count))
	m.Count, m.Sum, m.Min, m.Max = m.Count+other.Count, m.Sum+other.Sum, min(m.Min, other.Min), max(m.Max, other.Max)
}

func (o *operator) stats() error {
	total := NoMoments()
	err := o.eachFloats(func(floats []float64) {
		for _, x := range floats {
			total.add(x)
		}
	})
	if err != nil {
		return err
	}
	return o.yield(batch.Of([]Moments{total}))
}

func (o *operator) histogram(edges []float64) error {
	counts := make([]int, len(edges)-1)
	err := o.eachFloats(func(floats []float64) {
		for _, x := range floats {
			if x >= edges[0] && x <= edges[len(counts)] {
				counts[sort.Search(len(counts)-1, func(i int) bool { return x < edges[i+1] })]++
			}
		}
	})
	if err != nil {
		return err
	}
	return o.emit(batch.Of(counts))
}

func (o *operator) registers(width uint) error {
	registers := make([]uint8, 1<<width)
	var hashes []uint64
	err := o.each(func(rows batch.Slice) error {
		hashes = sized(hashes, rows.Len)
		o.in().Hash(o.in().Column(rows), hashes)
		for _, hash := range hashes {
			register := &registers[hash>>(64-width)]
			*register = max(*register, uint8(bits.LeadingZeros64(hash<<width|1<<(width-1))+1))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return o.emit(batch.Of(registers))
}
