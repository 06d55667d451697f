package bytemask

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

// .ci/run also runs these tests with -tags purego, which picks the code of other processors.

func checkAgainstALoop(t *testing.T, text string, a, b byte) {
	t.Helper()
	places := []int32{-1}
	var equal, maybeSpace uint64
	for i, c := range []byte(text) {
		if c == a || c == b {
			places = append(places, int32(i))
		}
		if c == a {
			equal |= 1 << i
		}
		if c <= ' ' || c >= 0x80 {
			maybeSpace |= 1 << i
		}
	}
	if got := AppendPlaces([]int32{-1}, Either(nil, text, a, b)); !slices.Equal(got, places) {
		t.Errorf("%q and %q are at %v in %q, want %v", a, b, got, text, places)
	}
	if got := Equal(text, a); got != equal {
		t.Errorf("Equal(%q, %q) = %b, want %b", text, a, got, equal)
	}
	if got := MaybeSpace(text); got != maybeSpace {
		t.Errorf("MaybeSpace(%q) = %b, want %b", text, got, maybeSpace)
	}
}

func FuzzMasks(f *testing.F) {
	f.Add("", byte(0), byte(0))
	f.Add("a,b\n\x00\x1f !\x7f\x80\xac\xff", byte(','), byte(0))
	f.Add(strings.Repeat(",", 200), byte(','), byte('\n'))
	f.Fuzz(checkAgainstALoop)
}

func TestTextsAtTheEndOfReadableMemory(t *testing.T) {
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mprotect(memory[page:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range page {
		memory[i] = byte(random.Uint32())
	}
	all := unsafe.String(&memory[0], page)
	for length := range 3 * GroupSize {
		for end := page - 2*GroupSize; end <= page; end++ {
			checkAgainstALoop(t, all[end-length:end], all[end-1], byte(random.Uint32()))
		}
	}
	if err := syscall.Munmap(memory); err != nil {
		t.Fatal(err)
	}
}
