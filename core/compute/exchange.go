package compute

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/plan"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
)

func (o *operator) readShuffle() error {
	return o.readParts(o.node, o.yield, nil, func() error { return nil })
}

// maxRequests bounds the blocks of several parts that a task asks for in one fetch.
const maxRequests = 32 << 10

// readParts reads this partition of an Exchange, a part at a time, and calls endPart after each that has rows. It takes
// the map outputs in their order and never in order of arrival. One fetch covers many parts, so that the next is
// on its way while endPart works. Runs are offered to take, unless that is nil.
func (o *operator) readParts(n *plan.Node, yield sink, take runSink, endPart func() error) error {
	spec := n.Op.(plan.Exchange)
	outputs, err := o.MapOutputs(spec.ID)
	if err != nil {
		return err
	}
	var buffer, gathered batch.Slice
	runs := runReader{operator: o, typ: n.Type, take: take, yield: yield}
	flush := func() error {
		rows := gathered
		gathered.Len = 0
		return o.inBatches(n.Type, rows, yield)
	}
	const noPart = -1
	current := noPart
	enter := func(part int) error {
		previous := current
		current = part
		if previous == part || previous == noPart {
			return nil
		}
		if err := flush(); err != nil {
			return err
		}
		return endPart()
	}
	receive := func(part int, encoded []byte, count int) error {
		if err := enter(part); err != nil {
			return err
		}
		o.Metrics.ShuffleReadBytes += int64(len(encoded))
		if count > storage.DictionaryMark {
			return runs.receiveDictionary(encoded)
		}
		if count > storage.RunsMark {
			if err := flush(); err != nil {
				return err
			}
			return runs.receive(encoded, count-storage.RunsMark)
		}
		o.Metrics.ShuffleReadRecords += int64(count)
		rows, err := n.Type.Decode(encoded, count, &buffer)
		if err != nil {
			return err
		}
		isTiny := len(encoded) <= maxGatheredChunk
		if !isTiny || gathered.Len+count > batch.Rows {
			if err := flush(); err != nil {
				return err
			}
		}
		if !isTiny {
			return o.inBatches(n.Type, rows, yield)
		}
		gathered = n.Type.Append(gathered, n.Type.Column(rows))
		return nil
	}
	index := o.stage.inputs.Of(spec.ID, outputs, spec.N)
	for part, end := o.partition*spec.Parts, (o.partition+1)*spec.Parts; part < end; {
		requests := index.Requests(spec.ID, o.partition, part)
		for part++; part < end && len(requests) < maxRequests; part++ {
			requests = append(requests, index.Requests(spec.ID, o.partition, part)...)
		}
		if err := o.env.Fetcher.FetchAll(o.TaskContext, requests, receive); err != nil {
			return err
		}
	}
	return enter(noPart)
}

// maxGatheredChunk is the size up to which chunks are gathered into batches, since operators have a cost for each
// batch.
const maxGatheredChunk = 512

func (t *task) writeShuffle(n *plan.Node, spec *plan.Shuffle) (status *executor.MapStatus, err error) {
	var route router
	if key := plan.Key(n.Type, spec.WholeKey); spec.Rule == plan.ByFunction {
		// The partitioner's function gets a scope of its own, under a number that no node has.
		o := &operator{task: t, node: &plan.Node{ID: plan.ShuffleScope(spec.ID)}, partition: t.Partition}
		o.scope.task, o.scope.copies = t, t.copies
		defer o.close()
		route, err = o.byFunction(key, spec)
		if err != nil {
			return nil, err
		}
	} else {
		route = t.router(key, spec)
	}
	writer := t.env.Store.NewWriter(n.Type, spec.N*spec.Parts)
	defer func() {
		if status == nil {
			writer.Block.Remove()
		}
	}()
	var targets []int32
	runs := t.newRunWriter(n.Type, spec, route, writer)
	err = t.iterate(n, t.Partition, func(rows batch.Slice) error {
		if spec.N == 0 {
			return nil
		}
		if runs.isActive {
			defer t.countShuffleTime(time.Now())
			return runs.add(rows)
		}
		targets = sized(targets, rows.Len)
		if err := route(n.Type.Column(rows), targets); err != nil {
			return err
		}
		defer t.countShuffleTime(time.Now())
		return writer.Scatter(rows, targets)
	})
	if err == nil {
		start := time.Now()
		err = cmp.Or(runs.close(), writer.Seal())
		t.countShuffleTime(start)
	}
	if err != nil {
		return nil, err
	}
	t.Metrics.ShuffleWriteBytes += writer.Bytes
	t.Metrics.ShuffleWriteRecords += writer.Rows
	var inline []byte
	if t.env.MaxInlineShuffle > 0 {
		inline = shuffle.Inline(writer, t.env.MaxInlineShuffle/int64(n.Partitions))
	}
	status = t.env.Outputs.Add(spec.ID, t.ID, writer, spec.N, spec.Parts)
	status.Inline = inline
	return status, nil
}

func (t *task) countShuffleTime(start time.Time) { t.Metrics.ShuffleTime += time.Since(start) }

// router sets targets[i] to the partition of rows[i].
type router func(rows batch.Column, targets []int32) error

// router is for the rules that need no function.
func (t *task) router(key *batch.Field, spec *plan.Shuffle) router {
	switch {
	case spec.N*spec.Parts <= 1:
		return func(batch.Column, []int32) error { return nil }
	case spec.Rule == plan.ByRange:
		t.stage.makeRanges.Do(func() { t.stage.ranges = byRange(key, spec) })
		return t.stage.ranges
	case spec.Rule == plan.RoundRobin:
		return roundRobin(t.Partition, spec.N)
	}
	var scratch []uint64
	return func(rows batch.Column, targets []int32) error {
		scratch = sized(scratch, rows.Len)
		key.Partition(rows.Field(key), spec.N, scratch, targets)
		return nil
	}
}

func roundRobin(partition, n int) router {
	next := int32(batch.Mix(uint64(partition), 0) % uint64(n))
	return func(_ batch.Column, targets []int32) error {
		for i := range targets {
			targets[i] = next
			next++
			if int(next) == n {
				next = 0
			}
		}
		return nil
	}
}

func (o *operator) byFunction(key *batch.Field, spec *plan.Shuffle) (router, error) {
	k, err := o.open(spec.Function)
	keys := argument{typ: key.Type}
	var chosen []int
	return func(rows batch.Column, targets []int32) error {
		in, err := keys.from(rows.Field(key))
		if err != nil {
			return err
		}
		chosen = sized(chosen, rows.Len)
		k.Map(in, batch.Of(chosen))
		for i, target := range chosen {
			if target < 0 || target >= spec.N {
				return fmt.Errorf("the function of PartitionByFunc gave %d for the key %s, but partitions go from 0 to %d",
					target, o.describe(key.Type, key.Ref(in, i)), spec.N-1)
			}
			targets[i] = int32(target)
		}
		return nil
	}, err
}
