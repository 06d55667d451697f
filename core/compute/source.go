package compute

import (
	"errors"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/plan"
)

func (o *operator) parallelize(op plan.Parallelize) error {
	if op.Stream != nil {
		return op.Stream(o.Context, o.partition, o.emit)
	}
	from, to := plan.Slice(uint64(op.Rows.Len), o.partition, o.node.Partitions)
	return o.emit(o.node.Type.Sub(op.Rows.Slice, int(from), int(to)))
}

func (o *operator) integers(op plan.Range) error {
	from, to := plan.Slice(uint64(max(op.End, op.Start)-op.Start), o.partition, o.node.Partitions)
	buffer := make([]int, min(to-from, batch.Rows))
	for from < to {
		rows := buffer[:min(to-from, batch.Rows)]
		first := op.Start + int(from)
		for i := range rows {
			rows[i] = first + i
		}
		if err := o.emit(batch.Of(rows)); err != nil {
			return err
		}
		from += uint64(len(rows))
	}
	return nil
}

func (o *operator) readFile(op plan.Scan) error {
	split, err := op.Split(o.Context, o.partition)
	if err != nil {
		return err
	}
	if o.windows != nil {
		split = o.windows.split
	}
	if ranking := op.Input.Scan.Ranking; ranking != nil {
		own := *ranking // The stage's other tasks share the original.
		own.Last = o.lastOfTop
		op.Input.Scan.Ranking = &own
	}
	for _, p := range op.Predicates {
		op.Input.Scan.Tests = append(op.Input.Scan.Tests, p.Test(op.Input.Elem))
	}
	indexes := o.claimIndexes()
	op.Input.Scan.Indexes = indexes.columns
	reader, err := o.env.Files.Open(o.Context, op.Input, split)
	if err != nil {
		return err
	}
	defer func() {
		stats := reader.Stats()
		o.Metrics.InputBytes += stats.Bytes
		o.Metrics.InputRecords += stats.Records
		o.Metrics.Skipped.Add(reader.Skipped())
		o.countDropped(int(stats.Dropped))
		reader.Close()
	}()
	call, err := o.caller(op.Input.MayCallMethods())
	if err != nil {
		return err
	}
	sifted := o.requiring(op)
	for {
		var rows batch.Slice
		indexes.clear()
		call(func() { rows, err = reader.Next() })
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return failFast(err, op.Input.MayCallMethods())
		}
		o.passed += fileBatchBytes
		yield := o.yield
		if len(op.Required)+len(op.Predicates) > 0 && !reader.IsSifted() {
			indexes.clear()
			yield = sifted
		}
		if err := o.inBatches(o.node.Type, rows, yield); err != nil {
			return err
		}
	}
}

// failFast marks a bad record as not worth a retry, unless it may be a user's method that refused it.
func failFast(err error, mayCallMethods bool) error {
	if files.IsBadRecord(err) && !mayCallMethods {
		return executor.Fatal(err)
	}
	return err
}

func (o *operator) save(op plan.Save) error {
	writer, err := o.env.Files.Create(o.Context, op.Job, o.partition, o.hold)
	if err != nil {
		return err
	}
	defer writer.Abort()
	call, err := o.caller(op.Job.MayCallMethods())
	if err != nil {
		return err
	}
	err = o.each(func(rows batch.Slice) (err error) {
		call(func() { err = writer.Write(rows) })
		return err
	})
	if err != nil {
		return err
	}
	var part files.Part
	call(func() { part, err = writer.Commit() })
	if err != nil {
		return err
	}
	o.Metrics.OutputBytes += part.Stats.Bytes
	o.Metrics.OutputRecords += part.Stats.Records
	return o.yield(batch.Of([]files.Part{part}))
}
