package shell

import (
	"slices"
	"testing"
)

func TestSplitCell(t *testing.T) {
	for _, want := range [][]string{
		{""},
		{"x := 1\ny := 2"},
		{":infer a.csv\n\n", "a.Show()\n", ":jobs"},
		{"s := `\n:not a command\n`\n", ":type s"},
		{":plot a.\n\tMap(f)\n\t.Keys()\n", "x := 1"},
		{":time\nx := 1\ny := 2\n", ":jobs"},
		{":bg\n", "x := 1"},
		{"// A comment.\n", ":nonsense\n", "1"},
	} {
		cell := ""
		for _, part := range want {
			cell += part
		}
		var got []string
		for _, part := range splitCell(cell) {
			got = append(got, cell[part.start:part.end])
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNamesAt(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"strings.Fie", "lds(s)", []string{"strings.Fields"}},
		{"r.Map(f(1)).Take(é", ")", []string{"é", "Take"}},
		{"x := 1\n:pl", "ot x", []string{":plot"}},
		{"", "", nil},
	} {
		if got := namesAt(c.before+c.after, len(c.before)); !slices.Equal(got, c.want) {
			t.Errorf("%s|%s: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
