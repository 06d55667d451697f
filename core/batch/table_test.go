package batch

import (
	"slices"
	"testing"
	"time"
)

func TestKeysThatShareAHashKeepTheirOwnSlots(t *testing.T) {
	type key struct {
		Name string
		N    int
	}
	table := NewTable(For[key]())
	insert := func(keys []key, hashes []uint64) []int32 {
		column, slots := table.key.Column(Of(keys)), make([]int32, len(keys))
		table.fresh = table.fresh[:0]
		table.reserveFor(hashes)
		table.probeKeys(column, slots, func() bool { return table.probeWords(column, hashes, slots, true) })
		table.key.Gather(table.key.Column(table.keys.Extend(len(table.fresh))), column, table.fresh)
		return slots
	}
	insert([]key{{"a", 1}}, []uint64{7})
	got := insert([]key{{"c", 1}, {"a", 2}, {"d", 1}, {"a", 1}, {"a", 2}}, []uint64{8, 7, 9, 7, 7})
	if want := []int32{1, 2, 3, 0, 2}; !slices.Equal(got, want) {
		t.Errorf("got the slots %v, want %v", got, want)
	}
}

func TestWithoutLeavesFieldsOut(t *testing.T) {
	type inner struct {
		A, B int8
		At   time.Time
	}
	type row struct {
		ID    int
		Note  string
		Inner inner
		Tags  []string
	}
	whole := For[row]()
	view := Without(whole, [][]int{{1}, {2, 0}, {3}, {3, -1}})
	at := time.Unix(5, 0).UTC()
	rows := slices.Repeat([]row{{1, "a long note", inner{2, 3, at}, []string{"x"}}}, 300)
	for _, got := range As[row](view.Append(Slice{}, whole.Column(Of(rows)))) {
		if got.ID != 1 || got.Note != "" || got.Inner.B != 3 || !got.Inner.At.Equal(at) || got.Tags != nil {
			t.Fatalf("got %v", got)
		}
	}
}
