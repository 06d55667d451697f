package batch

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestPackedAndHashedKeysShareATable(t *testing.T) {
	type key struct {
		A, B string
		N    int
		M    int16
	}
	random, table, want := rand.New(rand.NewPCG(1, 2)), NewTable(For[key]()), map[key]int32{}
	texts := []string{"", "a", "\x00", "a\x00", "aa", "\x01", "abcdefg", "abcdefgh", "a string that is hashed"}
	numbers := []int{0, 1, 2, 3, 64, 65, -1, 1 << 40, 1 << 57}
	for round := range 20 {
		choices := min(4+round, len(texts)) // the first batch packs, and later ones only in part
		keys, slots := make([]key, 500), make([]int32, 500)
		for i := range keys {
			pick := func() int { return random.IntN(choices) }
			keys[i] = key{texts[pick()], texts[pick()], numbers[pick()], int16(numbers[pick()])}
		}
		table.Insert(table.key.Column(Of(keys)), slots)
		for i, k := range keys {
			if _, known := want[k]; !known {
				want[k] = int32(len(want))
			}
			if slots[i] != want[k] {
				t.Fatalf("%+v has the slot %d, want %d", k, slots[i], want[k])
			}
		}
	}
	if !table.packs || table.collides {
		t.Errorf("packs is %v and collides is %v", table.packs, table.collides)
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

func TestStringsKeepTheirSlotsWithAndWithoutAMemo(t *testing.T) {
	type key struct{ Text string }
	// These would share digests if the length in the last byte could be taken for a part of the string.
	texts := []string{"", "\x00", "fifteen letters", "fifteen letters\x0f", "fifteen letters\x10", "fifteen letters!"}
	for i := range 3000 {
		long := fmt.Sprintf("%d is a rather long key that is hashed", i)
		texts = append(texts, long, long[:len(long)-1], strings.Clone(long))
	}
	random, table, want := rand.New(rand.NewPCG(1, 2)), NewTable(For[key]()), map[key]int32{}
	var memo Memo
	for range 40 {
		keys, slots := make([]key, Rows), make([]int32, Rows)
		for i := range keys {
			keys[i].Text = texts[random.IntN(1+random.IntN(len(texts)))]
		}
		fresh := memo.Insert(table, table.key.Column(Of(keys)), slots)
		var wantFresh []int32
		for i, k := range keys {
			if _, known := want[k]; !known {
				want[k], wantFresh = int32(len(want)), append(wantFresh, int32(i))
			}
			if slots[i] != want[k] {
				t.Fatalf("%q has the slot %d, want %d", k.Text, slots[i], want[k])
			}
		}
		if !slices.Equal(fresh, wantFresh) {
			t.Fatalf("the new rows are %v, want %v", fresh, wantFresh)
		}
	}
	if memo.entries == nil {
		t.Error("the memo was not used")
	}
}
