package compute

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/plan"
)

func (o *operator) random(seed int) *rand.Rand {
	return rand.New(rand.NewPCG(batch.Mix(uint64(seed), uint64(o.partition)),
		batch.Mix(uint64(o.partition), uint64(seed))))
}

// sample draws once for each row, so that the parts of a RandomSplit see the same draws.
func (o *operator) sample(spec plan.Sample) error {
	typ := o.node.Type
	random, fractions := o.random(spec.Seed), o.fractions(spec)
	var picked []int32
	var out batch.Slice
	send := func(rows batch.Column) error {
		out.Len = 0
		out, picked = typ.AppendRows(out, rows, picked), picked[:0]
		return o.emit(out)
	}
	return o.each(func(in batch.Slice) error {
		rows := typ.Column(in)
		highs, err := fractions(rows)
		if err != nil {
			return err
		}
		for row, high := range highs {
			if spec.WithReplacement {
				for range poisson(random, high) {
					picked = append(picked, int32(row))
				}
			} else if draw := random.Float64(); draw >= spec.Low && draw < high {
				picked = append(picked, int32(row))
			}
			if len(picked) >= batch.Rows {
				if err := send(rows); err != nil {
					return err
				}
			}
		}
		return send(rows)
	})
}

// fractions returns a function that gives the Sample's High for each row.
func (o *operator) fractions(spec plan.Sample) func(rows batch.Column) ([]float64, error) {
	key := o.node.Type.Key
	var highs []float64
	if !spec.ByKey {
		return func(rows batch.Column) ([]float64, error) {
			for len(highs) < rows.Len {
				highs = append(highs, spec.High)
			}
			return highs[:rows.Len], nil
		}
	}
	table, slots := batch.NewTable(key.Type), make([]int32, spec.Keys.Len)
	var bySlot []float64
	for _, row := range table.Insert(key.Column(spec.Keys.Slice), slots) {
		bySlot = append(bySlot, spec.Fractions[row])
	}
	return func(rows batch.Column) ([]float64, error) {
		highs, slots = sized(highs, rows.Len), sized(slots, rows.Len)
		table.Find(rows.Field(key), slots)
		for row, slot := range slots {
			if slot < 0 {
				return nil, fmt.Errorf("SampleByKey has no fraction for the key %s", o.describe(key.Type, rows.Field(key).Ref(row)))
			}
			highs[row] = bySlot[slot]
		}
		return highs, nil
	}
}

// poisson is Knuth's method, taken in steps small enough for its threshold not to underflow.
func poisson(random *rand.Rand, mean float64) (n int) {
	const step = 500
	for ; mean > 0; mean -= step {
		threshold := math.Exp(-min(mean, step))
		for product := random.Float64(); product > threshold; product *= random.Float64() {
			n++
		}
	}
	return n
}

func (o *operator) pick(wanted []int) error {
	typ, seen := o.node.Type, 0
	var rows []int32
	var out batch.Slice
	return o.each(func(in batch.Slice) error {
		for rows = rows[:0]; len(wanted) > 0 && wanted[0] < seen+in.Len; wanted = wanted[1:] {
			rows = append(rows, int32(wanted[0]-seen))
		}
		seen, out.Len = seen+in.Len, 0
		out = typ.AppendRows(out, typ.Column(in), rows)
		return o.emit(out)
	})
}

// sampleKeys finds where the keys of a partition lie, so that the driver can cut them into ranges.
// It first tries a few windows of a large text file, which spares reading it twice.
func (o *operator) sampleKeys(op plan.SampleKeys) error {
	var keys batch.Slice
	var read plan.Weight
	scale := 1.0
	w, err := o.chooseWindows(op.Ranges)
	if err != nil {
		return err
	}
	if w != nil {
		o.windows = w
		keys, read, err = o.reservoir(op.N)
		o.windows, scale = nil, w.scale
		if err != nil {
			return err
		}
	}
	if keys.Len < op.N {
		scale = 1
		keys, read, err = o.reservoir(op.N)
		if err != nil {
			return err
		}
	}
	kept := float64(keys.Len)
	typ, weight := o.node.Type, batch.Of([]plan.Weight{{Rows: read.Rows * scale / kept, Bytes: read.Bytes * scale / kept}})
	return o.emit(pairs(typ, batch.Slice{}, typ.Key.Column(keys), weight.First().Repeat(keys.Len)))
}

func (o *operator) reservoir(size int) (kept batch.Slice, read plan.Weight, err error) {
	key, random := o.in().Key, o.random(0)
	var seen uint64
	err = o.each(func(in batch.Slice) error {
		keys := o.in().Column(in).Field(key)
		read.Bytes += float64(o.in().Bytes(o.in().Column(in)) + int64(in.Len)*batch.SortBytesPerRow)
		for i := range keys.Len {
			seen++
			place := kept.Len
			if place < size {
				kept, _ = key.Extend(kept, 1)
			} else {
				place = int(random.Uint64N(seen))
				if place >= size {
					continue
				}
			}
			key.Assign(key.Ref(kept, place), keys.Ref(i))
			if err := key.Own(key.Column(kept).Sub(place, place+1)); err != nil {
				return err
			}
		}
		return nil
	})
	read.Rows = float64(seen)
	return kept, read, err
}

// windows is evenly spaced pieces of a split, and how many times larger the split is.
type windows struct {
	split files.Split
	scale float64
}

const (
	windowSize      = 32 << 10
	windowsPerRange = 8
)

// chooseWindows returns nil unless the rows come from lines one by one, and the windows would be a small part of them.
func (o *operator) chooseWindows(ranges int) (*windows, error) {
	start := chainStart(o.node.Parents[0])
	file, isFile := start.Op.(plan.Scan)
	if !isFile || start.Cache != nil || file.Input.Format != files.Text && file.Input.Format != files.TextWithPath {
		return nil, nil
	}
	split, err := file.Split(o.Context, o.partition)
	if err != nil {
		return nil, err
	}
	pieces := split.Pieces
	count := int64(windowsPerRange * max(ranges/start.Partitions, 2))
	if len(pieces) != 1 || lines.Compressed(pieces[0].File.Path) || 8*count*windowSize > pieces[0].End-pieces[0].Start {
		return nil, nil
	}
	whole := pieces[0]
	w := &windows{scale: float64(whole.End-whole.Start) / float64(count*windowSize)}
	for i := range count {
		from := whole.Start + (whole.End-whole.Start)/count*i
		w.split.Pieces = append(w.split.Pieces, files.Piece{File: whole.File, Start: from, End: from + windowSize})
	}
	return w, nil
}
