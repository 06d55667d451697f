package scan

import (
	"math"
	"reflect"
	"testing"
	"unsafe"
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
				spec := Spec{Bounds: []Bound{{Path{2}, Op(op), []Value{{Float: y}}}}}
				rowType := reflect.TypeFor[row]()
				if spec.Rejects(rowType, unsafe.Pointer(&row{Score: x}), 0, rowType) == want {
					t.Errorf("%v %v %v should be %v", x, Op(op), y, want)
				}
			}
		}
	}
}
