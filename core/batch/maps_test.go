package batch

import (
	"fmt"
	"maps"
	"testing"
)

func checkPlainMap[M ~map[K]V, K, V comparable](t *testing.T, entry func(i int) (K, V)) {
	t.Helper()
	typ, original := For[M](), M{}
	if typ.plainMap == nil {
		t.Errorf("%v is not plain", typ)
	}
	for i := range 3000 {
		key, value := entry(i)
		original[key] = value
	}
	rows := Of([]M{original, nil, {}})
	encoded, err := typ.Encode(typ.Column(rows))
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := typ.Decode(encoded, rows.Len, new(Slice))
	if err != nil {
		t.Fatal(err)
	}
	cloned, err := typ.Clone(typ.Column(rows))
	if err != nil {
		t.Fatal(err)
	}
	for _, copied := range [][]M{As[M](decoded), As[M](cloned)} {
		// Each key is looked up in the copy, by the map's own type.
		if !maps.Equal(original, copied[0]) || copied[1] != nil || copied[2] == nil || len(copied[2]) > 0 {
			t.Errorf("a copy of a %v differs", typ)
		}
		if clear(copied[0]); len(original) == 0 {
			t.Fatalf("a copy of a %v shares its entries", typ)
		}
	}
}

func TestPlainMapsAreCopiedWhateverTheirTypesAreCalled(t *testing.T) {
	type id int64
	type word string
	type set map[id]struct{}
	checkPlainMap[set](t, func(i int) (id, struct{}) { return id(-i), struct{}{} })
	checkPlainMap[map[uint]bool](t, func(i int) (uint, bool) { return uint(i), i%2 == 0 })
	checkPlainMap[map[word]float64](t, func(i int) (word, float64) { return word(fmt.Sprint(i)), float64(i) / 3 })
	checkPlainMap[map[string][2]int32](t, func(i int) (string, [2]int32) { return fmt.Sprint(i), [2]int32{1, int32(i)} })
	checkPlainMap[map[int]word](t, func(i int) (int, word) { return i << 40, word(fmt.Sprint(i)) })
}
