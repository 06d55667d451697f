package parquet

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/scan"
)

// jointTest applies one of a scan's Tests to the columns that it reads.
type jointTest struct {
	fields []*flatField
	typ    *batch.Type // a struct of those
	sieve  scan.Sieve

	values batch.Slice
	passes []uint8
}

// bindTest reports false if one of the test's fields is not a single column of the file.
func (r *Reader) bindTest(test scan.Test) bool {
	joint := &jointTest{typ: scan.Spec{Packed: test.Fields}.RowType(r.rowType), sieve: test.Sieve}
	for _, number := range test.Fields {
		field := r.wholeColumn(number)
		if field == nil {
			return false
		}
		joint.fields = append(joint.fields, field)
	}
	r.jointTests = append(r.jointTests, joint)
	return true
}

// narrow does what filter.narrow does.
func (t *jointTest) narrow(n int, selected, into selection) selection {
	t.values = t.typ.Resize(t.values, selected.count(n))
	values := t.typ.Column(t.values)
	for i, field := range t.fields {
		field.load(n)
		field.fill(values.Field(&t.typ.Fields()[i]), selected)
	}
	t.passes = scan.AllPass(t.passes, values.Len)
	t.sieve(values, t.passes)
	return narrowByValue(selected, into, t.passes)
}
