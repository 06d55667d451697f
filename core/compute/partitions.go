package compute

import (
	"errors"
	"slices"
	"sort"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// taskInfo has the layout of the API's TaskInfo.
type taskInfo struct {
	partition, attempt, stageID int
	executorID, host            string
}

// gather returns the whole partition of a parent in new memory. Held is what the operator has in hand besides.
func (o *operator) gather(parent int, held *int64) (batch.Slice, error) {
	whole := o.node.Parents[parent].Type
	// Growing an array of wide rows costs many copies, so only their fields in use are kept until the length is known.
	typ, packing, unpacking := packedType(whole, o.node.Parents[parent].Unread)
	all := typ.Make(0)
	err := o.parent(parent)(func(rows batch.Slice) error {
		var added batch.Slice
		all, added = typ.Extend(all, rows.Len)
		packing.Move(typ.Column(added), whole.Column(rows))
		*held += typ.Bytes(typ.Column(added)) + int64(rows.Len)*(int64(whole.Size)-int64(typ.Size))
		// Copying elements that hold pointers or maps would hide from the function what they share.
		if _, err := o.hold(*held); err != nil || !typ.Viewable() {
			return err
		}
		return o.unpin(typ, typ.Column(all), *held)
	})
	all.Cap = all.Len
	if typ == whole || err != nil {
		return all, err
	}
	rows := whole.Make(all.Len)
	for start := 0; start < all.Len; start += batch.Rows { // Each piece stays in the cache for all of its fields.
		end := min(start+batch.Rows, all.Len)
		unpacking.Move(whole.Column(rows).Sub(start, end), typ.Column(all).Sub(start, end))
	}
	return rows, nil
}

// packedType returns a struct of the fields of a row that hold data, and the ways to it and back. That is the row's own
// type unless it is far narrower.
func packedType(row *batch.Type, unread []kernel.Path) (_ *batch.Type, packing, unpacking kernel.Projection) {
	var used [][]int
	for i := range row.Fields() {
		if !slices.ContainsFunc(unread, func(path kernel.Path) bool { return path.Contains(kernel.Path{i}) }) {
			used = append(used, []int{i})
		}
	}
	if len(used) < len(row.Fields()) {
		if p := kernel.NewPacking(row, used); 2*p.Type.Size <= row.Size {
			return p.Type, kernel.NewProjection(row, p.Type, p.Flows), kernel.NewProjection(p.Type, row, p.Unpacking())
		}
	}
	return row, kernel.NewProjection(row, row, []kernel.Flow{{}}), nil
}

func (o *operator) glom() error {
	all, err := o.gather(0, new(int64))
	if err != nil {
		return err
	}
	return o.yield(batch.Of([]batch.Slice{all}))
}

// mapPartitions serves every operator that gives whole partitions to a function.
func (o *operator) mapPartitions(op plan.MapPartitions) error {
	k, err := o.open(o.node.Closures[0])
	if err != nil {
		return err
	}
	var arguments []batch.Slice
	switch {
	case op.WithIndex:
		arguments = append(arguments, batch.Of([]int{o.partition}))
	case op.WithTask:
		arguments = append(arguments, batch.Of([]taskInfo{{o.Partition, o.Attempt, o.Stage.ID, o.ExecutorID, o.Host}}))
	}
	var held int64
	for i, parent := range o.node.Parents {
		all, err := o.gather(i, &held)
		if err == nil && o.mustDetach(i, parent.Type, len(arguments)) {
			err = parent.Type.Detach(parent.Type.Column(all))
		}
		if err != nil {
			return err
		}
		arguments = append(arguments, batch.Of([]batch.Slice{all}))
	}
	result := new(batch.Slice)
	if out := batch.RefTo(result).Slice(); len(arguments) == 1 {
		k.Map(arguments[0], out)
	} else {
		k.Zip(arguments[0], arguments[1], out)
	}
	return o.emit(*result)
}

// concatenate serves the operators that only choose which partitions to read.
func (o *operator) concatenate() error {
	n := o.node
	for _, parent := range n.Parents {
		for _, partition := range n.ParentPartitions(o.partition, parent, 0) {
			if err := o.iterate(parent, partition, o.yield); err != nil {
				return err
			}
		}
	}
	return nil
}

// union passes on a partition of the last parent that starts at or before this one.
func (o *operator) union(op plan.Union) error {
	i := sort.SearchInts(op.Starts, o.partition+1) - 1
	return o.iterate(o.node.Parents[i], o.partition-op.Starts[i], o.yield)
}

// cartesian stores the right side once, and reads it for each element on the left.
func (o *operator) cartesian() error {
	left, right, typ := o.node.Parents[0], o.node.Parents[1], o.node.Type
	stored := o.newSpill(right.Type, 1)
	defer stored.remove()
	if err := o.iterate(right, o.partition%right.Partitions, stored.append); err != nil {
		return err
	}
	if err := stored.seal(); err != nil {
		return err
	}
	rights := stored.part(0)
	var out batch.Slice
	return o.iterate(left, o.partition/right.Partitions, func(lefts batch.Slice) error {
		for i := range lefts.Len {
			err := rights(func(rows batch.Slice) (err error) {
				var added batch.Slice
				out, added = typ.Extend(out, rows.Len)
				pairs(typ, added, left.Type.Ref(lefts, i).Repeat(rows.Len), right.Type.Column(rows))
				if out.Len >= batch.RowsWithin(typ.RowBytes(typ.Column(out))) {
					err = o.emit(out)
					out.Len = 0
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		defer func() { out.Len = 0 }()
		return o.emit(out)
	})
}

var errUneven = errors.New("can only zip RDDs with the same number of elements in each partition")

func (o *operator) zip() error {
	left, right := o.node.Parents[0].Type, o.node.Parents[1].Type
	stored := o.newSpill(right, 1)
	defer stored.remove()
	if err := o.parent(1)(stored.append); err != nil {
		return err
	}
	if err := stored.seal(); err != nil {
		return err
	}
	cursor := stored.reader.Cursor(0)
	var rights, out batch.Slice
	var zipped int64
	err := o.each(func(lefts batch.Slice) (err error) {
		for lefts.Len > 0 {
			if rights.Len == 0 {
				rights, err = cursor.Next()
				if err != nil {
					return err
				} else if rights.Len == 0 {
					return errUneven
				}
			}
			n := min(lefts.Len, rights.Len)
			out = pairs(o.node.Type, out, left.Column(lefts).Sub(0, n), right.Column(rights).Sub(0, n))
			lefts, rights, zipped = left.Sub(lefts, n, lefts.Len), right.Sub(rights, n, rights.Len), zipped+int64(n)
			if err := o.yield(out); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && zipped != stored.writer.Rows {
		return errUneven
	}
	return err
}
