package batch

import (
	"fmt"
	"math"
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
		table.reserveFor(len(hashes), hashes)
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
		M, L int16
	}
	random, table, want := rand.New(rand.NewPCG(1, 2)), NewTable(For[key]()), map[key]int32{}
	texts := []string{"", "a", "\x00", "a\x00", "aa", "\x01", "abcdefg", "abcdefgh", "a string that is hashed"}
	numbers := []int{0, 1, 2, 3, 64, 65, -1, 1 << 40, 1 << 57}
	for round := range 20 {
		choices := min(4+round, len(texts)) // the first batch packs, and later ones only in part
		keys, slots := make([]key, 500), make([]int32, 500)
		for i := range keys {
			pick := func() int { return random.IntN(choices) }
			keys[i] = key{texts[pick()], texts[pick()], numbers[pick()], int16(numbers[pick()]), 0}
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

// checkSlots fills a table with keys that at first fit their digests and later may not, and holds it to a map.
func checkSlots[K comparable](t *testing.T, digestWords int, makeKey func(pick func() int) K) {
	random, table, want := rand.New(rand.NewPCG(1, 2)), NewTable(For[K]()), map[K]int32{}
	for round := range 20 {
		keys, slots, found := make([]K, 500), make([]int32, 500), make([]int32, 500)
		for i := range keys {
			keys[i] = makeKey(func() int { return random.IntN(min(5+round, 10)) })
		}
		table.Find(table.key.Column(Of(keys)), found)
		known := int32(len(want))
		table.Insert(table.key.Column(Of(keys)), slots)
		for i, k := range keys {
			if _, ok := want[k]; !ok {
				want[k] = int32(len(want))
			}
			if slots[i] != want[k] || want[k] < known && found[i] != want[k] || want[k] >= known && found[i] != -1 {
				t.Fatalf("%+v was found at %d and has the slot %d, want %d", k, found[i], slots[i], want[k])
			}
		}
	}
	if table.digestWords != digestWords || table.collides {
		t.Errorf("digests have %d words and collides is %v", table.digestWords, table.collides)
	}
}

func TestKeysThatOutgrowTheirDigestsKeepTheirSlots(t *testing.T) {
	short := []string{"", "\x00", "a", "a\x00", "abcdefg", "abcdefg\x07", "abcdefgh", "sixteen letters!", "b",
		"a string that is hashed"}
	var times []time.Time
	for _, seconds := range []int64{0, -1 << 32, 1<<32 - 1, time.Time{}.Unix(), 1 << 32} {
		times = append(times, time.Unix(seconds, 0).UTC(), time.Unix(seconds, 999_999_999).UTC())
	}
	type (
		two struct {
			At   time.Time
			Code string
		}
		three struct {
			N    int32
			Name string
		}
		four struct {
			two
			Numbers struct{ A, B int }
		}
	)
	checkSlots(t, 2, func(pick func() int) two { return two{times[pick()], short[pick()]} })
	checkSlots(t, 4, func(pick func() int) three { return three{int32(pick() - 2), "at least" + short[pick()]} })
	checkSlots(t, 4, func(pick func() int) four {
		return four{two{times[pick()], short[pick()]}, struct{ A, B int }{-pick(), pick() << 60}}
	})
}

func TestAKeySetMissesNoKey(t *testing.T) {
	for _, keys := range [][]int{{}, {-70, 0, 57, 58}, {math.MinInt, 3, math.MaxInt}, {math.MaxInt - 1, math.MaxInt}} {
		tried := append([]int{math.MinInt + 1, -71, 1, 59, 121, 186, 1 << 40}, keys...)
		passes := slices.Repeat([]uint8{1}, len(tried))
		KeySetOfInts(keys).Sieve(For[int]())(For[int]().Column(Of(tried)), passes)
		if want := append(make([]uint8, 7), slices.Repeat([]uint8{1}, len(keys))...); !slices.Equal(passes, want) {
			t.Errorf("of %v, the set of %v passes %v", tried, keys, passes)
		}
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

func TestShortStringsAreListedWhenTheyAreWanted(t *testing.T) {
	random, table := rand.New(rand.NewPCG(3, 4)), NewTable(For[string]())
	var want []string
	for round := range 300 {
		keys := make([]string, 40)
		for i := range keys { // Every tenth batch has keys that their digests do not identify.
			text := []byte(fmt.Sprintf("%c%c\x00 and so on ....", random.IntN(40), random.IntN(40)))
			keys[i] = string(text[:random.IntN(inlineText+1+bit(round%10 == 9))])
		}
		slots := make([]int32, len(keys))
		for _, row := range table.Insert(table.key.Column(Of(keys)), slots) {
			want = append(want, keys[row])
		}
		for i, slot := range slots {
			if want[slot] != keys[i] {
				t.Fatalf("%q has the slot of %q", keys[i], want[slot])
			}
		}
		if round%7 == 0 && !slices.Equal(As[string](table.Keys().Slice()), want) {
			t.Fatalf("the keys are %q, want %q", As[string](table.Keys().Slice()), want)
		}
	}
	if slices.Sort(want); len(slices.Compact(want)) != table.Len() {
		t.Error("a key has two slots")
	}
}

// checkMemo has a memo number values that differ in one word, each word in turn.
func checkMemo[W memoWords](t *testing.T) {
	random, memo, known := rand.New(rand.NewPCG(5, 6)), NewMemo(For[W]()), map[W]int32{}
	missed := 0
	for range 30 {
		values, numbers := make([]W, Rows), make([]int32, Rows)
		for i := range values {
			values[i][random.IntN(len(values[i]))] = random.Uint64N(200) << (8 * random.IntN(2))
			if _, ok := known[values[i]]; !ok {
				known[values[i]] = int32(len(known))
			}
		}
		var found []int32
		for _, row := range memo.Recall(For[W]().Column(Of(values)), numbers) {
			found = append(found, known[values[row]])
		}
		memo.Remember(found, numbers)
		missed = len(found)
		for i, value := range values {
			if numbers[i] != known[value] {
				t.Fatalf("%v has the number %d, want %d", value, numbers[i], known[value])
			}
		}
	}
	if missed > Rows/8 {
		t.Errorf("%d values of a %T are still missed", missed, *new(W))
	}
}

func TestAMemoTellsValuesApartByEveryWord(t *testing.T) {
	checkMemo[[2]uint64](t)
	checkMemo[[3]uint64](t)
	checkMemo[[4]uint64](t)
	checkMemo[[5]uint64](t)
	checkMemo[[6]uint64](t)
}

func TestAMemoListsEachNewValueOfABatchOnce(t *testing.T) {
	type value = [2]uint64
	memo, numbers := NewMemo(For[value]()), make([]int32, 5)
	misses := memo.Recall(For[value]().Column(Of([]value{{1}, {2}, {1}, {}, {2}})), numbers)
	memo.Remember([]int32{7, 8, 9}, numbers)
	if got := fmt.Sprint(misses, numbers); got != "[0 1 3] [7 8 7 9 8]" {
		t.Errorf("the misses and the numbers are %s", got)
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
	memo := NewMemo(table.key)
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
	if memo.IsEmpty() {
		t.Error("the memo was not used")
	}
}
