package compute

import (
	"errors"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/database"
	"github.com/ferro/ferro/core/plan"
)

// query streams one range of a database query.
func (o *operator) query(op plan.Query) error {
	call, err := o.caller(op.Query.MayCallMethods())
	if err != nil {
		return err
	}
	reader, err := op.Query.Open(o.Context, op.Ranges, o.partition)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		var rows batch.Slice
		call(func() { rows, err = reader.Next() })
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			o.Metrics.InputRecords += int64(rows.Len)
			err = o.emit(rows)
		}
		if err != nil {
			return err
		}
	}
}

// insert writes the partition to a save's staging table.
func (o *operator) insert(op plan.Insert) error {
	call, err := o.caller(op.Job.MayCallMethods())
	if err != nil {
		return err
	}
	writer, err := op.Job.Create(o.Context)
	if err != nil {
		return err
	}
	defer writer.Close()
	err = o.each(func(rows batch.Slice) (err error) {
		call(func() { err = writer.Write(rows) })
		return err
	})
	if err != nil {
		return err
	}
	part, err := writer.Finish()
	if err != nil {
		return err
	}
	o.Metrics.OutputRecords += part.Rows
	return o.yield(batch.Of([]database.Part{part}))
}
