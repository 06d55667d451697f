package shell

import (
	"bufio"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func inputsOf(text string) (inputs []string) {
	reader := lineReader{bufio.NewReader(strings.NewReader(text)), io.Discard}
	for input, err := reader.Read(); err == nil; input, err = reader.Read() {
		inputs = append(inputs, input)
	}
	return inputs
}

func TestLinesAreCutIntoInputs(t *testing.T) {
	want := []string{"f(\n1,\n) // a,", "s := `\n:quit\n`", ":sh echo (,", ":time g(1 +\n2)", "", "h("}
	if got := inputsOf(strings.Join(want, "\n")); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzInputsLoseNothing(f *testing.F) {
	f.Add(":ty (\n,\n)\r\n/*\n*/ :")
	withoutBreaks := strings.NewReplacer("\n", "", "\r", "")
	f.Fuzz(func(t *testing.T, text string) {
		if got := strings.Join(inputsOf(text), ""); withoutBreaks.Replace(got) != withoutBreaks.Replace(text) {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func FuzzWordsSurviveQuoting(f *testing.F) {
	f.Add(`"a b.csv" sep=; "x`)
	f.Fuzz(func(t *testing.T, text string) {
		words := splitWords(text)
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, strconv.Quote(word))
		}
		if again := splitWords(strings.Join(quoted, " ")); !slices.Equal(again, words) {
			t.Errorf("%q became %q", words, again)
		}
	})
}
