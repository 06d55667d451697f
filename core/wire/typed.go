package wire

import (
	"context"
	"fmt"

	"github.com/ferro/ferro/core/batch"
)

// TypedValue writes a value whose type the reader does not know, and all that it reaches.
func (e *Encoder) TypedValue(v batch.Value, wholes batch.Wholes) {
	e.Layout(v.Type.Reflect)
	e.Variable(Variable{Type: v.Type.Reflect, Address: v.Ref.Slice().Data, Wholes: wholes})
}

// TypedValue reads what Encoder.TypedValue wrote.
func (d *Decoder) TypedValue() batch.Value {
	t := batch.TypeOf(d.Type())
	return batch.Value{Type: t, Ref: batch.RefAt(d.Variable(t.Reflect).Address)}
}

// EncodeType describes a type that elements hold inside interfaces, for the batch.Directory of another process.
func (c *Codec) EncodeType(t *batch.Type) ([]byte, error) {
	return c.Encode(nil, func(e *Encoder) { e.Type(t.Reflect) })
}

// DecodeType returns the type that EncodeType described.
func (c *Codec) DecodeType(ctx context.Context, description []byte) (t *batch.Type, err error) {
	if err := c.Decode(ctx, description, nil, func(d *Decoder) { t = batch.TypeOf(d.Type()) }); err != nil {
		return nil, fmt.Errorf("cannot read a value inside an interface: %w", err)
	}
	return t, nil
}
