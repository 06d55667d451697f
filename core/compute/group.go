package compute

import (
	"fmt"
	"math"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
)

// groups holds the values of one or two parents' rows, with the slot of each one's key.
type groups struct {
	*operator
	table *batch.Table
	sides []side
	bytes int64 // of the rows, and of what arrange will make of them
	// isFull is set once the rows have outgrown their memory. From then on, runs must take the way of single rows.
	isFull bool
}

type side struct {
	parent   int
	typ      *batch.Type
	key      *batch.Field
	segments []segment // so that growing never copies
	rows     int
}

func (o *operator) newGroups(wholeKey bool, parents ...int) *groups {
	g := &groups{operator: o}
	for _, parent := range parents {
		typ := sparse(o.node.Parents[parent])
		g.sides = append(g.sides, side{parent: parent, typ: typ, key: plan.Key(typ, wholeKey)})
	}
	g.table = g.newTable(g.sides[0].key)
	return g
}

func (g *groups) reset() error {
	g.table.Reset()
	g.bytes = 0
	for i := range g.sides {
		g.sides[i].segments, g.sides[i].rows = nil, 0
	}
	_, err := g.hold(0)
	return err
}

func (g *groups) add(i int, in batch.Slice) (fits bool, err error) {
	s := &g.sides[i]
	rows, value := s.typ.Column(in), s.typ.Value
	last := s.segmentFor(rows.Len)
	known := len(last.slots)
	last.slots = last.slots[:known+rows.Len]
	g.table.Insert(rows.Field(s.key), last.slots[known:])
	last.values, err = g.keep(s.parent, value.Type, last.values, rows.Field(value))
	if err != nil {
		return false, err
	}
	s.rows += rows.Len
	g.bytes += value.Bytes(rows.Field(value)) + int64(rows.Len)*int64(4+value.Size)
	if !value.Flat() { // The values may point into a chunk of a block, and so keep the strings of its keys alive too.
		g.bytes += s.key.Bytes(rows.Field(s.key)) - int64(rows.Len)*int64(s.key.Size)
	}
	fits, err = g.hold(g.bytes + g.table.Bytes())
	fits = fits && s.rows < batch.MaxSlots
	g.isFull = g.isFull || !fits
	return fits, err
}

// addRuns is add for a chunk of runs, which it takes only if they are sure to fit. They count as their rows would.
func (g *groups) addRuns(i int, in batch.Slice) (isTaken bool, err error) {
	s := &g.sides[i]
	runType := runTypeOf(s.typ)
	runs := runType.Column(in)
	rows := countValues(runs, runType)
	bytes := g.bytes + int64(rows)*int64(4+2*s.typ.Value.Size)
	if g.isFull || s.rows+rows >= batch.MaxSlots {
		return false, nil
	}
	// Adding the keys may double the table.
	fits, err := g.hold(bytes + 2*g.table.Bytes() + s.key.Bytes(runs.Field(runType.Key)))
	if !fits || err != nil {
		return false, err
	}
	s.rows, g.bytes = s.rows+rows, bytes
	seg := segmentOfRuns(runs, runType)
	g.table.Insert(runs.Field(runType.Key), seg.slots)
	s.segments = append(s.segments, seg)
	_, err = g.hold(g.bytes + g.table.Bytes())
	return true, err
}

// arrange puts one side's values in slot order: those of a slot are from starts[slot] to starts[slot+1].
// Values must have room for one more, which becomes a zero.
func (g *groups) arrange(i int, values batch.Slice) (starts []int32) {
	s, value := &g.sides[i], g.sides[i].typ.Value
	starts = make([]int32, g.table.Len()+2)
	for _, seg := range s.segments {
		seg.count(starts[2:])
	}
	addUp(starts)
	value.Clear(value.Column(values).Sub(s.rows, s.rows+1))
	for _, seg := range s.segments {
		seg.place(value.Type, values, starts[1:])
	}
	s.segments = nil
	return starts[:len(starts)-1]
}

// spillAll moves every side's rows to spills, which the caller must remove.
func (g *groups) spillAll(spills []*spill, depth int) error {
	for i := range g.sides {
		s := &g.sides[i]
		spills[i] = g.newSpill(s.typ, g.fanOut())
		var rows batch.Slice
		for j, seg := range s.segments {
			seg = seg.expanded(s.typ.Value.Type)
			rows = s.typ.Resize(rows, len(seg.slots))
			s.key.Gather(s.typ.Column(rows).Field(s.key), g.table.Keys(), seg.slots)
			s.typ.Value.Move(s.typ.Column(rows).Field(s.typ.Value), s.typ.Value.Column(seg.values))
			if err := spills[i].scatter(rows, s.key, depth); err != nil {
				return err
			}
			s.segments[j] = segment{}
		}
	}
	return g.reset()
}

func (o *operator) group() error {
	g := o.newGroups(false, []int{0, 1}[:len(o.node.Parents)]...)
	sources := make([]source, len(g.sides))
	for i := range sources {
		sources[i] = o.parentInRuns(i, func(runs batch.Slice, _ []string) (bool, error) { return g.addRuns(i, runs) })
	}
	return g.run(sources, 0)
}

func (g *groups) run(sources []source, depth int) error {
	spills := make([]*spill, len(sources))
	defer func() {
		for _, s := range spills {
			s.remove()
		}
	}()
	for i, rows := range sources {
		err := rows(func(rows batch.Slice) error {
			if spills[i] != nil {
				return spills[i].scatter(rows, g.sides[i].key, depth)
			}
			if fits, err := g.add(i, rows); fits || err != nil {
				return err
			}
			if g.table.Len() > 1 && depth < maxDepth {
				return g.spillAll(spills, depth)
			}
			return g.checkSingle()
		})
		if err != nil {
			return err
		}
	}
	if spills[0] == nil {
		return g.flush()
	}
	for _, s := range spills {
		if err := s.seal(); err != nil {
			return err
		}
	}
	for part := range g.fanOut() {
		parts := make([]source, len(spills))
		for i, s := range spills {
			parts[i] = s.part(part)
		}
		if err := g.run(parts, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkSingle lets a group that cannot be cut up outgrow its share, but not the whole pool.
func (g *groups) checkSingle() error {
	rows := 0
	for _, s := range g.sides {
		rows += s.rows
	}
	return g.checkGroup(g.sides[0].key.Type, g.table.Keys().Ref(0), rows, g.bytes)
}

// checkGroup refuses a group whose values so far take more than the whole pool.
func (o *operator) checkGroup(keyType *batch.Type, key batch.Ref, rows int, bytes int64) error {
	if bytes <= o.env.Memory.Pool() && rows < math.MaxInt32/2 {
		return nil
	}
	return executor.Fatal(fmt.Errorf("the group of the key %s does not fit in memory: its first %d values need %s, "+
		"and there is %s for all tasks; "+
		"use ReduceByKey or AggregateByKey, or raise --driver-memory (on a cluster, --executor-memory)",
		o.describe(keyType, key), rows, conf.FormatSize(bytes), conf.FormatSize(o.env.Memory.Pool())))
}

// flush gives each key with its values. The groups of a side are windows on one array.
func (g *groups) flush() error {
	typ, keys := g.node.Type, g.table.Keys()
	values, starts := make([]batch.Slice, len(g.sides)), make([][]int32, len(g.sides))
	for i, s := range g.sides {
		values[i] = s.typ.Value.MakeStale(s.rows + 1)
		starts[i] = g.arrange(i, values[i])
	}
	var out batch.Slice
	for first := 0; first < keys.Len; first += batch.Rows {
		out = typ.Resize(out, min(batch.Rows, keys.Len-first))
		typ.Key.Move(typ.Column(out).Field(typ.Key), keys.Sub(first, first+out.Len))
		for i, s := range g.sides {
			lists := typ.Column(out).Field(typ.Value)
			if len(g.sides) == 2 {
				lists = lists.Field([]*batch.Field{typ.Value.Key, typ.Value.Value}[i])
			}
			for row := range out.Len {
				from, to := int(starts[i][first+row]), int(starts[i][first+row+1])
				*batch.Deref[batch.Slice](lists.Ref(row)) = s.typ.Value.Sub(values[i], from, to)
			}
		}
		if err := g.emit(out); err != nil {
			return err
		}
	}
	return g.reset()
}
