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

// wordRuns has the types of two, three and four words without pointers, by their sizes.
var wordRuns = map[uintptr]func() *batch.Type{
	16: batch.For[[2]uint64], 24: batch.For[[3]uint64], 32: batch.For[[4]uint64],
}

// Merged returns a projection that copies neighbouring numbers at once. That takes hardly longer than copying one.
func (p Projection) Merged() (merged Projection) {
	for _, field := range p {
		if n := len(merged); n > 0 && merged[n-1].adjoins(field) {
			last := &merged[n-1]
			typ := wordRuns[last.From.Size+field.From.Size]()
			last.From = &batch.Field{Type: typ, Offset: last.From.Offset}
			last.To = &batch.Field{Type: typ, Offset: last.To.Offset}
		} else {
			merged = append(merged, field)
		}
	}
	return merged
}

func (c Copy) adjoins(next Copy) bool {
	return c.From.Flat() && next.From.Flat() && wordRuns[c.From.Size+next.From.Size] != nil &&
		c.From.Offset+c.From.Size == next.From.Offset && c.To.Offset+c.From.Size == next.To.Offset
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
