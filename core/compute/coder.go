package compute

import (
	"slices"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// This file puts a number in place of each string in the values of Pairs, for a shuffle's runs and for a join's table.

// coder turns Pairs into others whose values are a struct with a field for each leaf.
type coder struct {
	whole, coded *batch.Type
	leaves       []kernel.Path // the fields of a whole value, at any depth, that have none of their own
	strings      *batch.Table
	memo         *batch.Memo

	codes     []int32
	out, runs batch.Slice
}

// newCoder returns nil if the values have other pointers than those of strings.
func newCoder(whole *batch.Type) *coder {
	leaves, ok := leavesOf(whole.Value.Type, nil)
	if !ok {
		return nil
	}
	types := make([]*batch.Type, len(leaves))
	for i, leaf := range leaves {
		if types[i] = whole.Value.FieldAt(leaf).Type; types[i].IsString() {
			types[i] = batch.For[int32]()
		}
	}
	return &coder{
		whole: whole, coded: batch.PairOf(whole.Key.Type, batch.StructOf(types)), leaves: leaves,
		strings: batch.NewTable(batch.For[string]()), memo: batch.NewMemo(batch.For[string]()),
	}
}

func leavesOf(t *batch.Type, path kernel.Path) (leaves []kernel.Path, ok bool) {
	if len(t.Fields()) == 0 {
		return []kernel.Path{path}, t.IsString() || t.Flat()
	}
	for i, field := range t.Fields() {
		inner, ok := leavesOf(field.Type, path.Then(i))
		if !ok {
			return nil, false
		}
		leaves = append(leaves, inner...)
	}
	return leaves, true
}

// encode returns rows that last until the next call.
func (c *coder) encode(in batch.Slice) batch.Slice {
	if c.strings.Len() == 0 {
		c.start(c.whole.Column(in).Field(c.whole.Value))
	}
	c.out, c.codes = c.coded.Resize(c.out, in.Len), sized(c.codes, in.Len)
	rows, out := c.whole.Column(in), c.coded.Column(c.out)
	c.coded.Key.Move(out.Field(c.coded.Key), rows.Field(c.whole.Key))
	for i, leaf := range c.leaves {
		from, to := c.whole.Value.FieldAt(leaf), &c.coded.Value.Fields()[i]
		values := rows.Field(c.whole.Value).Field(from)
		if from.IsString() {
			c.memo.Insert(c.strings, values, c.codes)
			values = to.Column(batch.Of(c.codes))
		}
		to.Move(out.Field(c.coded.Value).Field(to), values)
	}
	return c.out
}

// start numbers the strings of the first values in sorted order. The coders of different tasks then usually agree.
func (c *coder) start(values batch.Column) {
	var texts batch.Slice
	for _, leaf := range c.leaves {
		if field := c.whole.Value.FieldAt(leaf); field.IsString() {
			texts = field.Append(texts, values.Field(field))
		}
	}
	sorted := batch.As[string](texts)
	slices.Sort(sorted)
	c.codesOf(slices.Compact(sorted))
}

// codesOf gives each text a number, unless it has one. The numbers last until the next call.
func (c *coder) codesOf(texts []string) []int32 {
	c.codes = sized(c.codes, len(texts))
	c.strings.Insert(batch.For[string]().Column(batch.Of(texts)), c.codes)
	return c.codes
}

// texts lists the strings so far by their numbers.
func (c *coder) texts() []string { return batch.As[string](c.strings.Keys().Slice()) }

func (c *coder) textBytes() int64 { return batch.For[string]().Bytes(c.strings.Keys()) }

// decodeRows undoes another coder's encode, given its texts. The rows last until the next call.
func (c *coder) decodeRows(in batch.Slice, dictionary []string) batch.Slice {
	c.out, c.codes = c.whole.Resize(c.out, in.Len), sized(c.codes, in.Len)
	rows, out := c.coded.Column(in), c.whole.Column(c.out)
	c.coded.Key.Move(out.Field(c.whole.Key), rows.Field(c.coded.Key))
	for i, leaf := range c.leaves {
		from, to := &c.coded.Value.Fields()[i], c.whole.Value.FieldAt(leaf)
		values, results := rows.Field(c.coded.Value).Field(from), out.Field(c.whole.Value).Field(to)
		if to.IsString() {
			from.Move(from.Column(batch.Of(c.codes)), values)
			to.Gather(results, to.Column(batch.Of(dictionary)), c.codes)
		} else {
			from.Move(results, values)
		}
	}
	return c.out
}

// recoded returns another coder's runs with c's numbers, given that coder's texts. They last until the next call, and
// their values for good.
func (c *coder) recoded(in batch.Slice, dictionary []string) batch.Slice {
	codes := c.codesOf(dictionary)
	// Different numbers that rise to one less than their count are 0, 1, 2 and so on.
	if slices.IsSorted(codes) && int(slices.Max(codes)) == len(codes)-1 {
		return in
	}
	runType, value := runTypeOf(c.coded), c.coded.Value
	c.runs.Len = 0
	c.runs = runType.Append(c.runs, runType.Column(in))
	runs := runType.Column(c.runs)
	all, used := value.MakeStale(countValues(runs, runType)), 0
	for i := range runs.Len {
		run := valuesOf(runs, runType, i)
		own := value.Sub(all, used, used+run.Len)
		value.Move(value.Column(own), value.Column(*run))
		*run, used = own, used+run.Len
	}
	for i, leaf := range c.leaves {
		if c.whole.Value.FieldAt(leaf).IsString() {
			translate(value.Column(all).Field(&value.Fields()[i]), codes)
		}
	}
	return c.runs
}

func translate(codes batch.Column, to []int32) {
	for i := range codes.Len {
		code := batch.Deref[int32](codes.Ref(i))
		*code = to[*code]
	}
}
