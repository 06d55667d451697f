package csv

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/ferro/ferro/core/digits"
)

func FuzzWords(f *testing.F) {
	for _, seed := range []string{"2026-08-22,796597,zone060,15687,0,cash\n",
		"12345678,99999999,123456789,,7", "1:,/1,é,\xac\x8a,\xb1,-1,+1", strings.Repeat(",\n7", 50)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := []int32{-1}
		for i, c := range []byte(text) {
			if c == ',' || c == '\n' {
				want = append(want, int32(i))
			}
		}
		if got := new(markFinder).find(nil, text, ',', 0); !slices.Equal(got, want) {
			t.Fatalf("the marks of %q are %v, want %v", text, got, want)
		}
		for end := wordSize; end <= len(text); end++ {
			for length := 1; length <= wordSize; length++ {
				want, err := strconv.ParseUint(text[end-length:end], 10, 64)
				word, ok := digits.Last(wordAt(unsafe.Pointer(unsafe.StringData(text[end-wordSize:]))), length)
				if got := digits.Join(word); ok != (err == nil) || ok && got != int64(want) {
					t.Fatalf("%q gave %d, %v", text[end-length:end], got, ok)
				}
				if length > halfWordSize {
					continue
				}
				got, ok := digits.OfHalfWord(halfWordAt(unsafe.Pointer(unsafe.StringData(text[end-halfWordSize:]))), length)
				if ok != (err == nil) || ok && got != int64(want) {
					t.Fatalf("%q, as a short number, gave %d, %v", text[end-length:end], got, ok)
				}
			}
		}
	})
}
