package formula

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Projection fills rows of one type with fields of another, and with arithmetic on those. It is for one goroutine.
type Projection struct {
	copies  kernel.Projection
	numbers []number
}

type number struct {
	to         *batch.Field
	expression *expression
	labels     []string // If there are any, the expression picks one.
}

// NewProjection finds the fields that some copies and numbers name.
func NewProjection(in, out *batch.Type, copies []kernel.Flow, numbers []kernel.Computed) Projection {
	p := Projection{copies: kernel.NewProjection(in, out, copies)}
	for _, computed := range numbers {
		p.numbers = append(p.numbers, number{out.FieldAt(computed.To), newExpression(computed.Steps, in), computed.Labels})
	}
	return p
}

// Fill makes each of the results from the same row of rows.
func (p Projection) Fill(results, rows batch.Column) {
	p.copies.Move(results, rows)
	for _, n := range p.numbers {
		if n.labels == nil {
			n.expression.store(results.Field(n.to), rows)
		} else {
			storeLabels(results.Field(n.to), n.labels, n.expression.evaluate(rows))
		}
	}
}

func storeLabels(results batch.Column, labels []string, indexes batch.Column) {
	for i := range indexes.Len {
		*batch.Deref[string](results.Ref(i)) = labels[*at[int64](indexes, i)]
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
	return len(p.numbers) == 0 && copied == in.Size && copied == out.Size
}
