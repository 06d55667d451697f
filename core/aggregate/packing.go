package aggregate

import (
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Packed returns the calls with a Packing for each that carries fields which are not in use. Split is given the path of
// some values in the state, and their type. It divides their fields into those that are in use and the others.
func Packed(calls []Call, split func(kernel.Path, *batch.Type) (used, unused [][]int)) []Call {
	packed := slices.Clone(calls)
	for i, p := range New(calls).parts {
		c := p.carriage()
		if c == nil {
			continue
		}
		used, unused := split(kernel.Path{i}.Then(c.values...), p.x.Type)
		if len(unused) == 0 {
			continue
		}
		packing := kernel.NewPacking(p.x.Type, used)
		for j := range packed {
			if slices.Contains(p.results, packed[j].Result) {
				packed[j].Packing = packing
			}
		}
	}
	return packed
}

// GivesList reports whether the function's result is a slice of the values that it carries.
func (f Func) GivesList() bool { return f == List || f == Top }

// keptType is that of the values which the call's state holds.
func (c Call) keptType() *batch.Type {
	if c.Packing != nil {
		return c.Packing.Type
	}
	return c.X.Type
}

// packer packs the values of one batch after another.
type packer struct {
	typ    *batch.Type
	fields kernel.Projection
	buffer batch.Slice
}

// newPacker returns nil if the call has no Packing.
func newPacker(call Call) *packer {
	if call.Packing == nil {
		return nil
	}
	typ := call.Packing.Type
	return &packer{typ: typ, fields: kernel.NewProjection(call.X.Type, typ, call.Packing.Flows)}
}

func (p *packer) pack(values batch.Column) batch.Column {
	p.buffer = p.typ.Resize(p.buffer, values.Len)
	p.fields.Move(p.typ.Column(p.buffer), values)
	return p.typ.Column(p.buffer)
}

// unpacking turns a finisher that gives packed values into one that gives the call's own.
func unpacking(call Call, finish finisher) finisher {
	packed, whole := call.Packing.Type, call.X.Type
	fields := kernel.NewProjection(packed, whole, call.Packing.Unpacking())
	if !call.Func.GivesList() {
		value := packed.Make(1)
		return func(result, state unsafe.Pointer) error {
			err := finish(value.Data, state)
			fields.Move(whole.Column(batch.One(result)), packed.Column(value))
			return err
		}
	}
	return func(result, state unsafe.Pointer) error {
		err := finish(result, state)
		if list := (*batch.Slice)(result); !list.IsNil() {
			values := *list
			*list = whole.Make(values.Len)
			fields.Move(whole.Column(*list), packed.Column(values))
		}
		return err
	}
}
