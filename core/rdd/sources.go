package rdd

import (
	"context"
	"fmt"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

func (sc *Context) source(site CallSite, typ *batch.Type, op plan.Op, partitions int) *RDD {
	return &RDD{v: sc.newVertex(site, typ, nil, recipe{op: op, partitions: partitions})}
}

func (sc *Context) sliced(site CallSite, typ *batch.Type, op plan.Op, n []int) (*RDD, error) {
	count, err := partitionCount(site, n)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		count = max(sc.DefaultParallelism(), 1)
	}
	return sc.source(site, typ, op, count), nil
}

// copyIn takes a deep copy of values that the caller may go on to change.
func copyIn(site CallSite, t *batch.Type, values batch.Slice) (batch.Slice, error) {
	copied := t.Append(t.Make(0), t.Column(values))
	if err := t.DetachFromDriver(t.Column(copied)); err != nil {
		return batch.Slice{}, fmt.Errorf("%s: %w", site.Operation, err)
	}
	return copied, nil
}

// Parallelize makes an RDD of a copy of items, which is a []elem.
func (sc *Context) Parallelize(site CallSite, elem *batch.Type, items batch.Slice, n ...int) (*RDD, error) {
	data, err := copyIn(site, elem, items)
	if err != nil {
		return nil, err
	}
	return sc.sliced(site, elem, plan.Parallelize{Rows: plan.Rows{Type: elem, Slice: data}}, n)
}

// Range makes an RDD of the ints from start to end, which is excluded.
func (sc *Context) Range(site CallSite, start, end int, n ...int) (*RDD, error) {
	return sc.sliced(site, intType, plan.Range{Start: start, End: end}, n)
}

// EmptyRDD makes an RDD with no partitions.
func (sc *Context) EmptyRDD(site CallSite, elem *batch.Type) (*RDD, error) {
	return sc.source(site, elem, plan.Parallelize{}, 0), nil
}

var stringType = batch.For[string]()

// TextFile makes an RDD of the lines of files.
func (sc *Context) TextFile(site CallSite, path string, minPartitions ...int) (*RDD, error) {
	count, err := partitionCount(site, minPartitions)
	if err != nil {
		return nil, err
	}
	return sc.ReadFiles(site, files.Input{Format: files.Text, Path: path, MinPartitions: count}, stringType, nil)
}

// ReadFiles is every other reader: WholeTextFiles, CSVFile, ObjectFile and so on.
// Result is what the format's batches hold. Methods is as for As.
// It checks the options at once, and lists the files when partitions are first needed.
func (sc *Context) ReadFiles(
	site CallSite, input files.Input, result *batch.Type, methods kernel.Function,
) (*RDD, error) {
	input, err := files.Declare(input)
	if err != nil {
		return nil, err
	}
	v := sc.newVertex(site, result, &fileReader{input: input, methods: ofMethods(methods)}, recipe{})
	v.name = files.Shown(input.Path)
	return &RDD{v: v}, nil
}

// fileReader is the operation of ReadFiles.
type fileReader struct {
	input   files.Input
	methods []function

	listing  sync.Mutex
	isListed bool
	splits   []files.Split
}

// list cuts the files into splits, unless that has been done. It does I/O, so it runs without the lineage's lock.
func (o *fileReader) list(ctx context.Context, sc *Context) (err error) {
	o.listing.Lock()
	defer o.listing.Unlock()
	if !o.isListed {
		o.splits, err = sc.env.Files.Plan(ctx, o.input, sc.DefaultParallelism())
		o.isListed = err == nil
	}
	return err
}

func (o *fileReader) resolve(builder, []*vertex) (recipe, error) {
	return recipe{op: plan.Scan{Input: o.input, Splits: o.splits}, functions: o.methods, partitions: len(o.splits)}, nil
}

// Parse reads each element, a string, as a record. Methods is as for As.
func (r *RDD) Parse(site CallSite, parsing files.Parsing, methods kernel.Function) (*RDD, error) {
	if _, err := parsing.NewParser(); err != nil {
		return nil, err
	}
	return r.derive(site, parsing.Elem,
		narrow{op: plan.Parse{Parsing: parsing}, functions: ofMethods(methods)}), nil
}
