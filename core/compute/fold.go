package compute

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func (o *operator) count() error {
	total := 0
	err := o.each(func(rows batch.Slice) error {
		total += rows.Len
		return nil
	})
	if err != nil {
		return err
	}
	return o.yield(batch.Of([]int{total}))
}

// fold gives one accumulator, or nothing if there is neither a zero nor an element.
func (o *operator) fold(op plan.Fold) error {
	typ, f := o.node.Type, o.node.Closures[0]
	k, err := o.openFirst()
	if err != nil {
		return err
	}
	var acc batch.Slice
	if op.Zero.Len > 0 {
		acc, err = typ.Clone(typ.Column(op.Zero.Slice))
		if err != nil {
			return err
		}
	}
	arg := o.foldArgument(o.in())
	err = o.each(func(rows batch.Slice) error {
		in := o.in().Column(rows)
		if acc.Len == 0 {
			acc, in = typ.Append(acc, in.Sub(0, 1)), in.Sub(1, in.Len)
			if f.Access(0) == kernel.Writes {
				if err := typ.Detach(typ.Column(acc)); err != nil {
					return err
				}
			}
		}
		values, err := arg.from(in)
		if err != nil || values.Len == 0 {
			return err
		}
		k.Fold(acc, values)
		return o.unpin(typ, typ.Column(acc), typ.RowBytes(typ.Column(acc)))
	})
	if err != nil {
		return err
	}
	return o.emit(acc)
}
