package compute

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
)

// joiner holds the right side in a table and streams the left past it, so rows come out in the left side's order.
type joiner struct {
	*groups
	kind    plan.JoinKind
	left    *batch.Type
	leftKey *batch.Field
	// isSwapped is set if the node's second parent is taken as the left side. Kind is then mirrored too.
	isSwapped bool

	// The table, once it is complete.
	values  batch.Slice
	runs    []heldRun // If there are any, starts leads into them, and values holds those of one key at a time.
	starts  []int32
	matched []bool // by slot; only if unmatched right rows are wanted
	probed  int    // how many left rows have been looked up in this piece of the right side

	slots         []int32
	lefts, rights []int32 // the rows of the batch being built
	out           batch.Slice
	parts         *resultParts // only of an inner join
	coder         *coder       // It is nil unless the held strings are numbers.
}

func (o *operator) join(op plan.Join) error {
	j := o.newJoiner(op.Kind, op.WholeKey, false)
	if op.Broadcast {
		return j.runBroadcast()
	}
	left, right := o.measuredParent(0), o.measuredParent(1)
	right.rows = o.parentInRuns(1, j.takeRuns)
	if j.shouldSiftRight(left, right) {
		keys, err := j.keysOf(left.rows)
		if err != nil {
			return err
		}
		right.rows = j.sifted(o.parentInRuns(1, j.siftedRuns(j.takeRuns, keys)), keys)
	}
	var err error
	if right.rows, err = j.coded(right); err != nil {
		return err
	}
	return j.run(left, right, 0)
}

func (o *operator) newJoiner(kind plan.JoinKind, wholeKey, isSwapped bool) *joiner {
	streamed, held := 0, 1
	if isSwapped {
		streamed, held = 1, 0
	}
	left := sparse(o.node.Parents[streamed])
	j := &joiner{
		groups: o.newGroups(wholeKey, held), kind: kind, left: left, leftKey: plan.Key(left, wholeKey), isSwapped: isSwapped,
	}
	if kind == plan.Inner {
		j.parts = j.newResultParts()
	}
	return j
}

// runBroadcast cannot spill, which would change the order of the left side. So its table may outgrow its share of
// memory, but not the whole pool.
func (j *joiner) runBroadcast() error {
	err := j.iterate(j.node.Parents[1], 0, func(rows batch.Slice) error {
		if _, err := j.build(rows); err != nil || j.bytes+j.table.Bytes() <= j.env.Memory.Pool() {
			return err
		}
		return executor.Fatal(fmt.Errorf("the small side of a broadcast join needs more than the %s of memory that "+
			"there is for all tasks; use Join or LeftOuterJoin, which spill", conf.FormatSize(j.env.Memory.Pool())))
	})
	if err != nil {
		return err
	}
	return j.probe(j.parent(0), nil, true)
}

// run swaps the sides if the right does not fit and the left is smaller, and otherwise cuts both up by key.
// Past depth 0, left can be read more than once.
func (j *joiner) run(left, right joinInput, depth int) error {
	rights := make([]*spill, 1)
	defer func() { rights[0].remove() }()
	var met *bitset // which left rows have found a match, when the right side comes in pieces
	err := right.rows(func(rows batch.Slice) error {
		if rights[0] != nil {
			return rights[0].scatter(rows, j.sides[0].key, depth)
		}
		if fits, err := j.build(rows); fits || err != nil {
			return err
		}
		if j.shouldSwap(left, right) {
			return errSwap
		}
		if met == nil && (depth == 0 || j.table.Len() > 1 && depth < maxDepth) {
			return j.spillRight(rights, depth)
		}
		if met == nil { // a hot key: no cutting would help
			met = new(bitset)
		}
		return j.probe(left.rows, met, false)
	})
	if errors.Is(err, errSwap) {
		if err := j.reset(); err != nil {
			return err
		}
		return j.swapped().run(right, left, depth)
	}
	if err != nil {
		return err
	}
	if rights[0] == nil {
		return j.probe(left.rows, met, true)
	}
	return j.runByPart(left.rows, rights[0], depth)
}

// runByPart cuts up the left side as the right has been, and joins the parts one by one.
func (j *joiner) runByPart(left source, rights *spill, depth int) error {
	if err := rights.seal(); err != nil {
		return err
	}
	lefts := j.newSpill(j.left, j.fanOut())
	defer lefts.remove()
	if err := left(func(rows batch.Slice) error { return lefts.scatter(rows, j.leftKey, depth) }); err != nil {
		return err
	}
	if err := lefts.seal(); err != nil {
		return err
	}
	for part := range j.fanOut() {
		if err := j.run(lefts.measuredPart(part), rights.measuredPart(part), depth+1); err != nil {
			return err
		}
	}
	return nil
}

// filters reports whether the join only asks which keys the right side has.
func (j *joiner) filters() bool { return j.kind == plan.Semi || j.kind == plan.Anti }

func (j *joiner) build(rows batch.Slice) (fits bool, err error) {
	if !j.filters() {
		return j.add(0, rows)
	}
	right := &j.sides[0]
	j.slots = sized(j.slots, rows.Len)
	j.table.Insert(right.typ.Column(rows).Field(right.key), j.slots)
	fits, err = j.hold(j.table.Bytes())
	return fits && j.table.Len() < batch.MaxSlots/2, err
}

func (j *joiner) spillRight(spills []*spill, depth int) error {
	if !j.filters() {
		return j.spillAll(spills, depth)
	}
	// Only the keys were kept, and only they will be looked at.
	right, keys := &j.sides[0], j.table.Keys()
	spills[0] = j.newSpill(right.typ, j.fanOut())
	rows := right.typ.Make(min(keys.Len, batch.Rows))
	for start := 0; start < keys.Len; start += batch.Rows {
		rows.Len = min(batch.Rows, keys.Len-start)
		right.key.Move(right.typ.Column(rows).Field(right.key), keys.Sub(start, start+rows.Len))
		if err := spills[0].scatter(rows, right.key, depth); err != nil {
			return err
		}
	}
	return j.reset()
}

// probe joins the left side with the table, and empties that.
// A left row is unmatched only once the last piece has missed it.
func (j *joiner) probe(left source, met *bitset, last bool) error {
	kind := j.kind
	if j.table.Len() > 0 && j.keepsRuns() {
		j.runs, j.starts = j.arrangeRuns()
	} else if !j.filters() {
		held := batch.Array{Type: j.sides[0].typ.Value.Type} // The join gives only copies of these.
		defer held.Release()
		j.values = held.Extend(j.sides[0].rows + 1)
		j.starts = j.arrange(0, j.values)
	}
	if kind == plan.RightOuter || kind == plan.FullOuter {
		j.matched = make([]bool, j.table.Len())
	}
	var err error
	if j.dealer != nil && met == nil && j.matched == nil {
		err = j.probeInLanes(left, j.dealer)
	} else {
		j.probed = 0
		err = left(func(in batch.Slice) error { return j.probeBatch(j.left.Column(in), met, last) })
	}
	if err == nil && j.matched != nil {
		err = j.unmatchedRights()
	}
	if err != nil {
		return err
	}
	j.values, j.runs, j.starts, j.matched = batch.Slice{}, nil, nil, nil
	return j.reset()
}

func (j *joiner) probeBatch(rows batch.Column, met *bitset, last bool) error {
	j.slots = sized(j.slots, rows.Len)
	foundAll := j.table.Find(rows.Field(j.leftKey), j.slots)
	if met != nil {
		met.reconcile(j.probed, j.slots, last)
		j.probed += rows.Len
	}
	if j.filters() {
		return j.filter(rows, last)
	}
	if j.runs != nil {
		return j.pairRuns(rows)
	}
	if foundAll && j.kind == plan.Inner && j.hasUniqueKeys() {
		return j.sendEach(rows)
	}
	return j.pair(rows)
}

// hasUniqueKeys reports whether each key has one right row, whose place is then its slot.
func (j *joiner) hasUniqueKeys() bool { return j.values.Len-1 == j.table.Len() }

// The slots of left rows that the table does not have.
const (
	unmatched = -1
	elsewhere = -2 // another piece has matched it, or still may
)

type bitset []uint64

// reconcile notes which rows this piece matched, and marks the others that are not known to be unmatched.
func (b *bitset) reconcile(first int, slots []int32, last bool) {
	for len(*b)*64 < first+len(slots) {
		*b = append(*b, 0)
	}
	for i, slot := range slots {
		word, bit := &(*b)[(first+i)/64], uint64(1)<<((first+i)%64)
		if slot >= 0 {
			*word |= bit
		} else if !last || *word&bit != 0 {
			slots[i] = elsewhere
		}
	}
}

func (j *joiner) filter(rows batch.Column, last bool) error {
	if !last {
		return nil
	}
	j.lefts, j.out.Len = j.lefts[:0], 0
	for row, slot := range j.slots {
		if (slot == unmatched) == (j.kind == plan.Anti) {
			j.lefts = append(j.lefts, int32(row))
		}
	}
	j.out = j.node.Type.AppendRows(j.out, rows, j.lefts)
	return j.emit(j.out)
}

func (j *joiner) pair(rows batch.Column) error {
	keepsLeft := j.kind == plan.LeftOuter || j.kind == plan.FullOuter
	none := int32(j.values.Len - 1)
	switch isUnique := j.hasUniqueKeys(); {
	case isUnique && j.kind == plan.Inner:
		return j.pairUnique(rows)
	case isUnique && j.kind == plan.LeftOuter && !slices.Contains(j.slots, elsewhere):
		return j.pairEach(rows, none)
	}
	j.lefts, j.rights = sized(j.lefts, batch.Rows), sized(j.rights, batch.Rows)
	lefts, rights, count := j.lefts, j.rights, 0
	for row, slot := range j.slots {
		from, to := none, none+1
		if slot >= 0 {
			from, to = j.starts[slot], j.starts[slot+1]
			if j.matched != nil {
				j.matched[slot] = true
			}
		} else if slot == elsewhere || !keepsLeft {
			continue
		}
		if to-from >= longMatch && j.kind == plan.Inner {
			if err := j.sendMatches(rows, lefts[:count], rights[:count]); err != nil {
				return err
			}
			count = 0
			if err := j.sendRange(rows.Sub(row, row+1), int(from), int(to)); err != nil {
				return err
			}
			continue
		}
		for ; from < to; from++ {
			lefts[count], rights[count] = int32(row), from
			count++
			if count < batch.Rows {
				continue
			}
			if err := j.sendMatches(rows, lefts, rights); err != nil {
				return err
			}
			count = 0
		}
	}
	return j.sendMatches(rows, lefts[:count], rights[:count])
}

func (j *joiner) sendMatches(rows batch.Column, lefts, rights []int32) error {
	if j.parts != nil {
		return j.sendInner(rows, lefts, rights)
	}
	j.lefts, j.rights = lefts, rights
	return j.sendOuter(rows.Field(j.leftKey), rows.Field(j.left.Value))
}

// pairUnique is pair for an inner join with unique keys. That needs no branch on whether a row has a match.
func (j *joiner) pairUnique(rows batch.Column) error {
	j.lefts, j.rights = sized(j.lefts, rows.Len), sized(j.rights, rows.Len)
	lefts, rights, count := j.lefts, j.rights, 0
	for row, slot := range j.slots {
		lefts[count], rights[count] = int32(row), slot
		count += int(uint32(^slot) >> 31)
	}
	return j.sendMatches(rows, lefts[:count], rights[:count])
}

// pairEach is pairUnique for a left outer join in which each left row gives one result.
func (j *joiner) pairEach(rows batch.Column, none int32) error {
	j.lefts, j.rights = sized(j.lefts, rows.Len), sized(j.rights, rows.Len)
	lefts, rights := j.lefts, j.rights
	for row, slot := range j.slots {
		lefts[row], rights[row] = int32(row), int32(min(uint32(slot), uint32(none)))
	}
	return j.sendMatches(rows, lefts, rights)
}

func (j *joiner) unmatchedRights() error {
	for slot, matched := range j.matched {
		for at := j.starts[slot]; !matched && at < j.starts[slot+1]; at++ {
			j.lefts, j.rights = append(j.lefts, int32(slot)), append(j.rights, at)
			if len(j.lefts) == batch.Rows {
				if err := j.sendOuter(j.table.Keys(), batch.Column{}); err != nil {
					return err
				}
			}
		}
	}
	return j.sendOuter(j.table.Keys(), batch.Column{})
}
