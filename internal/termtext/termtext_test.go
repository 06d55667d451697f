package termtext

import (
	"strings"
	"testing"
	"unicode"
)

func TestSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{Fit("世界世界", 6), "世界…"},
		{Fit("abc", 3), "abc"},
		{Fit("\x1b[1mabcd\x1b[22m", 3), "\x1b[1mab\x1b[0m…"},
		{strings.Join(Wrap("a世界e\u0301", 4), "|"), "a世|界e\u0301"},
		{Escape("a\x1b[2J\u009b\xff\u202eé\n"), `a\x1b[2J\u009b\xff\u202eé\n`},
		{EscapeLines("a\n\tb\r"), "a\n\tb\\r"},
		{Fill("one two three", 8), "one two\nthree"},
		{Fold("  hint: one  two three", 15), "  hint: one \n    two three"},
		{Fold("a bbbbbbbbbbbb c dddddd", 10), "a bbbbbbbbbbbb c\n  dddddd"},
		{Pad("👩\u200d🔬", 3), "👩\u200d🔬 "},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzEscapeAndFit(f *testing.F) {
	f.Add("a\x1b[2J世\xff\u202e long enough to cut")
	f.Fuzz(func(t *testing.T, text string) {
		if fitted := Fit(Escape(text), 9); Width(fitted) > 9 || strings.ContainsFunc(fitted, unicode.IsControl) {
			t.Errorf("%q is not safe in 9 columns", fitted)
		}
	})
}
