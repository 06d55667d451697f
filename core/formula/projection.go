package formula

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Projection fills rows of one type with fields of another, and with expressions of those. It is for one goroutine.
type Projection struct {
	copies   kernel.Projection
	computes []computed
}

type computed struct {
	to         *batch.Field
	expression *expression
}

// NewProjection finds the fields that some copies and computed parts name.
func NewProjection(in, out *batch.Type, copies []kernel.Flow, computes []kernel.Computed) Projection {
	p := Projection{copies: kernel.NewProjection(in, out, copies).Merged()}
	for _, part := range computes {
		p.computes = append(p.computes, computed{out.FieldAt(part.To), newExpression(part.Steps, in)})
	}
	return p
}

// Fill makes each of the results from the same row of rows.
func (p Projection) Fill(results, rows batch.Column) {
	p.copies.Move(results, rows)
	for _, part := range p.computes {
		part.expression.store(results.Field(part.to), rows)
	}
}

// IsIdentity reports whether the results would have the very bytes of the rows.
func (p Projection) IsIdentity(in, out *batch.Type) bool {
	var copied uintptr
	for _, field := range p.copies {
		if field.From.Offset != field.To.Offset {
			return false
		}
		copied += field.To.Size
	}
	return len(p.computes) == 0 && copied == in.Size && copied == out.Size
}
