package csv

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func FuzzPlainLines(f *testing.F) {
	for _, seed := range []string{"2026-08-22,796597,zone060,15687,0,cash", "12345678,99999999,123456789,,7", "1:,/1,é,\xb1,-1,+1", `a,"b",cdef`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if len(line) < 8 {
			return
		}
		cells := strings.Split(line, ",")
		starts := make([]int, len(cells)+1)
		ascii, ok := findCells(starts, line, ',', '"')
		if _, fewer := findCells(make([]int, len(cells)), line, ',', '"'); fewer || ok == strings.Contains(line, `"`) {
			t.Fatalf("findCells(%q) gave %v, and %v with room for one cell fewer", line, ok, fewer)
		}
		if !ok {
			return
		}
		if ascii == slices.ContainsFunc([]byte(line), func(c byte) bool { return c >= 0x80 }) {
			t.Fatalf("findCells(%q) gave ascii = %v", line, ascii)
		}
		for i, cell := range cells {
			want, err := strconv.ParseUint(cell, 10, 64)
			got, ok := eightDigits(line, starts[i], starts[i+1]-1)
			if line[starts[i]:starts[i+1]-1] != cell || ok != (err == nil && len(cell) <= 8) || ok && got != int64(want) {
				t.Fatalf("cell %d of %q: got %d, %v from %v", i, line, got, ok, starts)
			}
		}
	})
}
