package display

import (
	"regexp"
	"strings"
	"testing"
)

func TestHighlightColoursAnUnfinishedLine(t *testing.T) {
	want := "\x1b[35mif\x1b[0m x.\x1b[34mY\x1b[0m(\x1b[32m\"a\x1b[0m"
	if got := Palette(true).Highlight(`if x.Y("a`); got != want {
		t.Errorf("got %q, want %q", got, want)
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

func FuzzHighlight(f *testing.F) {
	f.Add("x := `a\nb` /* c\n d */ + 0x_ + '世 // \xff")
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	f.Fuzz(func(t *testing.T, text string) {
		if plain := colours.ReplaceAllString(Palette(true).Highlight(text), ""); plain != text &&
			!strings.Contains(text, "\x1b") {
			t.Errorf("highlighting made %q of %q", plain, text)
		}
	})
}
