package batch

import (
	"bytes"
	"runtime"
	"testing"
)

// dirtyTheHeap leaves free memory of every small size that is not zero.
func dirtyTheHeap() {
	var kept [][]byte
	for size := 8; size <= 1024; size += 8 {
		for range 256 {
			kept = append(kept, bytes.Repeat([]byte{0xff}, size))
		}
	}
	runtime.KeepAlive(kept)
	runtime.GC()
}

// Map outputs are compared by checksum, so nothing of what the memory held before may show in them.
func TestEncodedRowsHoldNoStaleBytes(t *testing.T) {
	type row struct {
		Flag  bool
		Name  string
		Codes []int16
		Pair  struct{ A, B int }
		Next  *int
	}
	rows := []row{{Flag: true, Name: "abc", Codes: []int16{1}}}
	wide := []struct{ A, Skipped, B int }{{1, 2, 3}, {4, 5, 6}}
	whole, sparse := For[row](), Without(For[struct{ A, Skipped, B int }](), [][]int{{1}})
	dirtyTheHeap()
	for range 100 {
		for typ, column := range map[*Type]Column{
			whole:  whole.Column(Of(rows)),
			sparse: {Data: Of(wide).Data, Stride: 2 * sparse.Size, Len: 1},
		} {
			encoded, err := typ.Encode(column)
			if err != nil || bytes.Contains(encoded, []byte{0xff}) {
				t.Fatalf("%s is encoded as %x, %v", typ, encoded, err)
			}
		}
	}
}
