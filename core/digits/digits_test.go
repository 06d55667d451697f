package digits

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"syscall"
	"testing"
	"unsafe"
)

func checkAgainstStrconv(t *testing.T, text string) {
	t.Helper()
	if got, want := fmt.Sprint(Atoi(text)), fmt.Sprint(strconv.Atoi(text)); got != want {
		t.Errorf("Atoi(%q) = %s, want %s", text, got, want)
	}
	if got, ok := Whole(text); ok {
		if want, err := strconv.ParseInt(text, 10, 64); err != nil || got != want {
			t.Errorf("Whole(%q) = %d, want %d (%v)", text, got, want, err)
		}
	}
	if got, ok := Float(text, '.'); ok {
		if want, err := strconv.ParseFloat(text, 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("Float(%q) = %v, want %v (%v)", text, got, want, err)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, text := range []string{
		"", "0", "007", "-0", "+5", "12345678", "123456789", "1/", "1:", "1\xb0", "1_0", " 1", "-.5", "5.", "0.1",
		"9223372036854775808",
	} {
		f.Add(text)
	}
	f.Fuzz(checkAgainstStrconv)
}

func TestNumbersAtTheEndOfReadableMemory(t *testing.T) {
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mprotect(memory[page:], syscall.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	const last = "31415x926535897932"
	copy(memory[page-len(last):], last)
	all := unsafe.String(&memory[page-len(last)], len(last))
	for start := range len(all) {
		for end := start; end <= len(all); end++ {
			checkAgainstStrconv(t, all[start:end])
		}
	}
}
