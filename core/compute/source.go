package compute

import (
	"errors"
	"io"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/plan"
)

func (o *operator) parallelize() error {
	if o.node.Stream != nil {
		return o.node.Stream(o.Context, o.partition, o.emit)
	}
	from, to := plan.Slice(uint64(o.node.Data.Len), o.partition, o.node.Partitions)
	return o.emit(o.node.Type.Sub(o.node.Data, int(from), int(to)))
}

func (o *operator) integers() error {
	n := o.node
	from, to := plan.Slice(uint64(max(n.End, n.Start)-n.Start), o.partition, n.Partitions)
	buffer := make([]int, min(to-from, batch.Rows))
	for from < to {
		rows := buffer[:min(to-from, batch.Rows)]
		first := n.Start + int(from)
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

func (o *operator) readFile() error {
	split := o.node.Splits[o.partition]
	if o.windows != nil {
		split = o.windows.split
	}
	reader, err := o.env.Files.Open(o.Context, *o.node.Input, split)
	if err != nil {
		return err
	}
	defer func() {
		stats := reader.Stats()
		o.Metrics.InputBytes += stats.Bytes
		o.Metrics.InputRecords += stats.Records
		if stats.Dropped > 0 && o.windows == nil {
			o.contributions = append(o.contributions, Contribution{
				o.node.ID, o.partition, DroppedRecords, batch.Of([]int{int(stats.Dropped)}),
			})
		}
		reader.Close()
	}()
	call, err := o.caller(o.node.Input.MayCallMethods())
	if err != nil {
		return err
	}
	for {
		var rows batch.Slice
		call(func() { rows, err = reader.Next() })
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = o.emit(rows)
		}
		if err != nil {
			return err
		}
	}
}

func (o *operator) save() error {
	writer, err := o.env.Files.Create(o.Context, *o.node.Save, o.partition, o.hold)
	if err != nil {
		return err
	}
	defer writer.Abort()
	call, err := o.caller(o.node.Save.MayCallMethods())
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
	if call(func() { part, err = writer.Commit() }); err != nil {
		return err
	}
	o.Metrics.OutputBytes += part.Stats.Bytes
	o.Metrics.OutputRecords += part.Stats.Records
	return o.yield(batch.Of([]files.Part{part}))
}
