package kernel

import "github.com/ferro/ferro/core/batch"

// Projection copies some fields of one type's values into those of another.
type Projection []Copy

// Copy is one field of a Projection. It is copied as the type of From is, which may leave out what holds no data.
type Copy struct{ From, To *batch.Field }

// NewProjection finds the fields of some flows from one type to another.
func NewProjection(from, to *batch.Type, flows []Flow) Projection {
	p := make(Projection, len(flows))
	for i, flow := range flows {
		p[i].From, p[i].To = from.FieldAt(flow.From), to.FieldAt(flow.To)
	}
	return p
}

// Move copies the fields of each row of src into the same row of dst.
func (p Projection) Move(dst, src batch.Column) {
	for _, field := range p {
		field.From.Move(dst.Field(field.To), src.Field(field.From))
	}
}

// Gather is Move for the given rows of src.
func (p Projection) Gather(dst, src batch.Column, rows []int32) {
	for _, field := range p {
		field.From.Gather(dst.Field(field.To), src.Field(field.From), rows)
	}
}
