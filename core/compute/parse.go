package compute

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/plan"
)

// parse reads each string as a CSV or JSON record.
func (o *operator) parse(op plan.Parse) error {
	parser, err := op.Parsing.NewParser()
	if err != nil {
		return err
	}
	call, err := o.caller(op.Parsing.MayCallMethods())
	if err != nil {
		return err
	}
	defer func() { o.countDropped(parser.Dropped) }()
	return o.each(func(texts batch.Slice) (err error) {
		var rows batch.Slice
		call(func() { rows, err = parser.Parse(batch.As[string](texts)) })
		if err != nil {
			return failFast(err, op.Parsing.MayCallMethods())
		}
		return o.emit(rows)
	})
}

// countDropped reports the records that mode=DROPMALFORMED has skipped, unless the task only samples its input.
func (o *operator) countDropped(records int) {
	if records > 0 && o.windows == nil {
		o.contributions = append(o.contributions, Contribution{
			o.node.ID, o.partition, DroppedRecords, batch.Of([]int{records}),
		})
	}
}
