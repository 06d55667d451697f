package rdd

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func (sc *Context) source(site CallSite, step plan.Step, partitions int) *RDD {
	v := sc.newVertex(site, step, nil)
	v.partitions = partitions
	return &RDD{v: v}
}

func (sc *Context) sliced(site CallSite, step plan.Step, n []int) (*RDD, error) {
	count, err := partitionCount(site, n)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		count = max(sc.DefaultParallelism(), 1)
	}
	return sc.source(site, step, count), nil
}

// copyIn takes a deep copy of values that the caller may go on to change.
func copyIn(site CallSite, t *batch.Type, values batch.Slice) (batch.Slice, error) {
	copied := t.Append(t.Make(0), t.Column(values))
	if err := t.Detach(t.Column(copied)); err != nil {
		return batch.Slice{}, fmt.Errorf("%s: %w", site.Operation, err)
	}
	return copied, nil
}

func copyOne(site CallSite, t *batch.Type, p unsafe.Pointer) (batch.Slice, error) {
	return copyIn(site, t, batch.One(p))
}

// Parallelize makes an RDD of a copy of items, which is a []elem.
func (sc *Context) Parallelize(site CallSite, elem reflect.Type, items batch.Slice, n ...int) (*RDD, error) {
	t := batch.TypeOf(elem)
	data, err := copyIn(site, t, items)
	if err != nil {
		return nil, err
	}
	return sc.sliced(site, plan.Step{Op: plan.Parallelize, Type: t, Data: data}, n)
}

// Range makes an RDD of the ints from start to end, which is excluded.
func (sc *Context) Range(site CallSite, start, end int, n ...int) (*RDD, error) {
	return sc.sliced(site, plan.Step{Op: plan.Range, Type: intType, Start: start, End: end}, n)
}

// EmptyRDD makes an RDD with no partitions.
func (sc *Context) EmptyRDD(site CallSite, elem reflect.Type) (*RDD, error) {
	return sc.source(site, plan.Step{Op: plan.Parallelize, Type: batch.TypeOf(elem)}, 0), nil
}

var stringType = batch.For[string]()

// TextFile makes an RDD of the lines of files.
func (sc *Context) TextFile(site CallSite, path string, minPartitions ...int) (*RDD, error) {
	count, err := partitionCount(site, minPartitions)
	if err != nil {
		return nil, err
	}
	return sc.ReadFiles(site, files.Input{Format: files.Text, Path: path, MinPartitions: count}, stringType.Reflect, nil)
}

// ReadFiles is every other reader: WholeTextFiles, CSVFile, ObjectFile and so on.
// Result is what the format's batches hold. Methods is as for As.
// It checks the options at once, and lists the files when partitions are first needed.
func (sc *Context) ReadFiles(
	site CallSite, input files.Input, result reflect.Type, methods kernel.Function,
) (*RDD, error) {
	input, err := files.Declare(input)
	if err != nil {
		return nil, err
	}
	var splits []files.Split
	v := sc.newVertex(site, plan.Step{Op: plan.File, Type: batch.TypeOf(result), Input: &input}, func(v *vertex) error {
		v.step.Splits, v.partitions = splits, len(splits)
		return nil
	})
	v.name, v.functions = input.Path, ofMethods(methods)
	v.list = untilSuccess(func(ctx context.Context) (err error) {
		splits, err = sc.env.Files.Plan(ctx, input, sc.DefaultParallelism())
		return err
	})
	return &RDD{v: v}, nil
}
