package files

import (
	"io"
	"math/big"
	"net/netip"
	"testing"
	"time"
)

type link struct {
	Name string
	Next *link
}

// archive has a field for each way that package batch encodes a value.
type archive struct {
	Flat struct {
		Small int8
		Large uint64
		Real  float32
		Pair  [2]complex128
		Yes   bool
	}
	text    string
	Numbers []int32
	Words   []string
	Nested  [][]link
	Names   [2]string
	Counts  map[string][]int
	Maybe   Option[string]
	Chain   *link
	Boxed   []any
	Times   []time.Time
	Address netip.Addr
	Huge    *big.Int
	Failure error
}

// testdata/version1.objects holds these. Users keep such files, so it is never written again: a new encoding needs a
// new version.
func archives() []archive {
	full := archive{
		text: "caf\xe9", Numbers: []int32{-1, 0, 1 << 30}, Words: []string{"", "två"},
		Nested: [][]link{nil, {}, {{Name: "n"}}},
		Names:  [2]string{"a", "b"}, Counts: map[string][]int{"k": {1, 2}, "": nil}, Maybe: some("m"),
		Chain: &link{"first", &link{Name: "second"}}, Boxed: []any{nil, 7, "s", []float64{1.5}, map[string]any{"k": true}},
		Times:   []time.Time{time.Unix(1772600767, 123).UTC(), time.Unix(-1, 0).In(time.FixedZone("X", 5400))},
		Address: netip.MustParseAddr("2001:db8::1"), Huge: new(big.Int).Lsh(big.NewInt(-3), 100), Failure: io.EOF,
	}
	full.Flat.Small, full.Flat.Large, full.Flat.Real, full.Flat.Pair, full.Flat.Yes = -8,
		1<<63, 0.25, [2]complex128{1i, 2}, true
	return []archive{full, {}, {Numbers: []int32{}, Counts: map[string][]int{}}}
}

func TestObjectFilesOfVersion1StayReadable(t *testing.T) {
	wantRead(t, archives(), Object, "testdata/version1.objects")
}
