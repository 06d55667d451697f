package scan

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

type row struct {
	ID     int
	Device struct{ OS, Model string }
	Score  float64
}

func TestMaskCoversFieldsAndBounds(t *testing.T) {
	spec := Spec{Pruned: true, Fields: []Path{{1, 1}}, Bounds: []Bound{{Field: Path{2}}}}
	rowType := reflect.TypeFor[row]()
	for _, c := range []struct {
		path Path
		want bool
	}{{Path{0}, false}, {Path{1}, true}, {Path{1, 0}, false}, {Path{1, 1}, true}, {Path{2}, true}} {
		field, offset := c.path.Locate(rowType)
		if spec.Mask(rowType).Needs(offset, field) != c.want || !(Spec{}).Mask(rowType).Needs(offset, field) {
			t.Errorf("wrong about %v", c.path)
		}
	}
}

func TestBoundsCompareAsGoDoes(t *testing.T) {
	numbers := []float64{math.Inf(-1), -1, math.Copysign(0, -1), 0, 2.5, math.NaN()}
	for _, x := range numbers {
		for _, y := range numbers {
			for op, want := range []bool{x == y, x != y, x < y, x <= y, x > y, x >= y} {
				spec := Spec{Bounds: []Bound{{Field: Path{2}, Op: Op(op), Values: []Value{{Float: y}}}}}
				rowType := reflect.TypeFor[row]()
				if spec.Rejects(rowType, unsafe.Pointer(&row{Score: x}), 0, rowType) == want {
					t.Errorf("%v %v %v should be %v", x, Op(op), y, want)
				}
			}
		}
	}
}

func sievesAgree[T any](t *testing.T, values ...T) {
	var constants []Value
	for _, value := range values {
		constants = append(constants, ValueOf(reflect.ValueOf(value)))
	}
	bounds := []Bound{{Values: constants[1:]}, {}}
	for op := range GreaterOrEqual + 1 {
		bounds = append(bounds, Bound{Op: op, Values: constants[1:2]})
	}
	for _, b := range bounds {
		sieve, passes := b.Sieve(reflect.TypeFor[T]()), slices.Repeat([]uint8{1}, len(values))
		if sieve == nil && len(b.Values) != 1 {
			continue
		}
		sieve(batch.For[T]().Column(batch.Of(values)), passes)
		for i, constant := range constants {
			if b.Holds(constant) != (passes[i] == 1) {
				t.Errorf("%T %v %v %v: the sieve gives %d", values[i], values[i], b.Op, b.Values, passes[i])
			}
		}
	}
}

func TestSievesAgreeWithBounds(t *testing.T) {
	sievesAgree(t, false, true, true)
	sievesAgree[int8](t, -128, -1, 127)
	sievesAgree[int16](t, -300, 0, 300)
	sievesAgree(t, math.MinInt64, 1<<53+1, 1<<53+2)
	sievesAgree[uint64](t, 0, 1<<63, math.MaxUint64)
	sievesAgree[float32](t, -1, 0.1, 0.2)
	sievesAgree(t, math.NaN(), math.Copysign(0, -1), 0, math.Inf(1))
	sievesAgree(t, "", "é", "\xff")
	sievesAgree(t, time.Unix(-1, 999), time.Unix(0, 5), time.Unix(0, 6), time.Unix(1, 0))
	if (Bound{Op: Less, Values: []Value{{Int: 300}}}).Sieve(reflect.TypeFor[int8]()) != nil {
		t.Error("300 was taken for an int8")
	}
}
