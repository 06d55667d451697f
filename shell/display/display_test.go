package display

import (
	"regexp"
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
		{Palette(true).Highlight(`if x.Y("a`), "\x1b[35mif\x1b[0m x.\x1b[34mY\x1b[0m(\x1b[32m\"a\x1b[0m"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestTableCutsItsWidestColumn(t *testing.T) {
	table := NewTable("id", "text", "n")
	table.Add(1, "a rather long piece of text", 10)
	table.Add(2, "世界\n", 2)
	want := "id  text          n\n1   a rather lo…  10\n2   世界\\n        2\n"
	if got := table.Render(20, false); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTableDropsBlankColumnsBeforeItCuts(t *testing.T) {
	table := NewTable("id", "spilled", "text")
	table.Add(1, "-", "some long text")
	for columns, want := range map[int]string{20: "id  text\n1   some long text\n",
		30: "id  spilled  text\n1   -        some long text\n"} {
		if got := table.Render(columns, false); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func FuzzColourAndEscape(f *testing.F) {
	f.Add("x := `a\nb` /* c\n d */ + 0x_ + '世 // \xff")
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	f.Fuzz(func(t *testing.T, text string) {
		if plain := colours.ReplaceAllString(Palette(true).Highlight(text), ""); plain != text &&
			!strings.Contains(text, "\x1b") {
			t.Errorf("highlighting made %q of %q", plain, text)
		}
		if fitted := Fit(Escape(text), 9); Width(fitted) > 9 || strings.ContainsFunc(fitted, unicode.IsControl) {
			t.Errorf("%q is not safe in 9 columns", fitted)
		}
	})
}
