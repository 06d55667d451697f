package formula

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

func textFunctions() functions {
	return functions{
		"len(string)":         direct(lengths, kernel.Int, kernel.Text),
		"string + string":     allocating(binary(func(a, b string) string { return a + b })),
		"min(string, string)": binary(func(a, b string) string { return min(a, b) }),
		"max(string, string)": binary(func(a, b string) string { return max(a, b) }),
		"string(int32)":       allocating(unary(func(r rune) string { return string(r) })),

		"string[int]": binary(byteAt), "string[int] panics": binary(lacksByte),
		"string[int:int]":        direct(sliceTexts, kernel.Text, kernel.Text, kernel.Int, kernel.Int),
		"string[int:int] panics": direct(lackSlices, kernel.Bool, kernel.Text, kernel.Int, kernel.Int),

		"strings.Split":  splitter(appendSplit, kernel.Text, kernel.Text),
		"strings.Fields": splitter(appendFields, kernel.Text),

		// These make no slice.
		"len(strings.Split)":        binary(countSplit),
		"strings.Split[int]":        ternary(func(s, sep string, i int) string { return nth(strings.SplitSeq(s, sep), i) }),
		"strings.Split[int] panics": ternary(func(s, sep string, i int) bool { return i < 0 || i >= countSplit(s, sep) }),
		"len(strings.Fields)":       unary(countFields),
		"strings.Fields[int]":       binary(func(s string, i int) string { return nth(strings.FieldsSeq(s), i) }),
		// No field is empty.
		"strings.Fields[int] panics": binary(func(s string, i int) bool { return nth(strings.FieldsSeq(s), i) == "" }),

		"strings.Contains": binary(strings.Contains), "strings.ContainsAny": binary(strings.ContainsAny),
		"strings.HasPrefix": binary(strings.HasPrefix), "strings.HasSuffix": binary(strings.HasSuffix),
		"strings.EqualFold": binary(strings.EqualFold), "strings.Compare": binary(strings.Compare),
		"strings.Count": binary(strings.Count), "strings.Index": binary(strings.Index),
		"strings.LastIndex": binary(strings.LastIndex), "strings.IndexByte": binary(strings.IndexByte),
		"strings.LastIndexByte": binary(strings.LastIndexByte), "strings.ContainsRune": binary(strings.ContainsRune),
		"strings.TrimSpace": unary(strings.TrimSpace), "strings.Trim": binary(strings.Trim),
		"strings.TrimLeft": binary(strings.TrimLeft), "strings.TrimRight": binary(strings.TrimRight),
		"strings.TrimPrefix": binary(strings.TrimPrefix), "strings.TrimSuffix": binary(strings.TrimSuffix),
		"strings.ToLower": allocating(unary(strings.ToLower)), "strings.ToUpper": allocating(unary(strings.ToUpper)),
		"strings.ReplaceAll": allocating(ternary(strings.ReplaceAll)),
		"strings.Cut 0":      binary(before), "strings.Cut 1": binary(after), "strings.Cut 2": binary(strings.Contains),
		"strings.CutPrefix 0": binary(strings.TrimPrefix), "strings.CutPrefix 1": binary(strings.HasPrefix),
		"strings.CutSuffix 0": binary(strings.TrimSuffix), "strings.CutSuffix 1": binary(strings.HasSuffix),

		"[]string[int]":             binary(func(list []string, i int64) string { return entry(list, i) }),
		"[]string[int] panics":      binary(func(list []string, i int) bool { return i < 0 || i >= len(list) }),
		"slices.Contains([]string)": binary(slices.Contains[[]string]), "strings.Join": allocating(binary(strings.Join)),

		"Regexp.MatchString": {Parameters: []kernel.Primitive{kernel.Text, kernel.Text}, Result: kernel.Bool, start: matcher},

		"unicode/utf8.RuneCountInString": unary(utf8.RuneCountInString),

		"strconv.Itoa":         allocating(unary(strconv.Itoa)),
		"strconv.Atoi 0":       unary(func(s string) int { return first(strconv.Atoi(s)) }),
		"strconv.Atoi 1":       unary(func(s string) bool { return second(strconv.Atoi(s)) != nil }),
		"strconv.ParseFloat 1": binary(func(s string, bits int) bool { return second(strconv.ParseFloat(s, bits)) != nil }),
		"strconv.ParseFloat 0": binary(func(s string, bits int) float64 { return first(strconv.ParseFloat(s, bits)) }),

		"fmt.Sprintf(int)":     allocating(binary(sprintf[int])),
		"fmt.Sprintf(float64)": allocating(binary(sprintf[float64])),
		"fmt.Sprintf(string)":  allocating(binary(sprintf[string])),
	}
}

func lacksByte(s string, i int) bool { return i < 0 || i >= len(s) }

func byteAt(s string, i int) byte {
	if lacksByte(s, i) {
		return 0
	}
	return s[i]
}

func lacksSlice(s string, low, high int) bool { return low < 0 || low > high || high > len(s) }

// lackSlices and sliceTexts read no bytes of a string, so a stale one does no harm.
func lackSlices(results, texts, lows, highs batch.Column, wanted []uint8) {
	for i, isWanted := range wanted {
		*at[uint8](results, i) = isWanted & bit(lacksSlice(*at[string](texts, i), *at[int](lows, i), *at[int](highs, i)))
	}
}

func sliceTexts(results, texts, lows, highs batch.Column, _ []uint8) {
	for i := range texts.Len {
		s, low, high := *at[string](texts, i), *at[int](lows, i), *at[int](highs, i)
		if lacksSlice(s, low, high) {
			low, high = 0, 0
		}
		*at[string](results, i) = s[low:high]
	}
}

// matcher returns a loop that takes one valid pattern, which is the same for every row and call.
func matcher() loop {
	var pattern *regexp.Regexp
	return binary(func(source, s string) bool {
		if pattern == nil {
			pattern = regexp.MustCompile(source)
		}
		return pattern.MatchString(s)
	}).run
}

func before(s, sep string) string {
	text, _, _ := strings.Cut(s, sep)
	return text
}

func after(s, sep string) string {
	_, text, _ := strings.Cut(s, sep)
	return text
}

// maxForeseenPieces keeps one long row from reserving as much for every other.
const maxForeseenPieces = 16

// splitter returns a function that gives slices of strings. Those of one batch share an array, with no room between.
func splitter(split func(pieces []string, s, sep string) []string, parameters ...kernel.Primitive) *Function {
	run := func(results, texts, separators, _ batch.Column, wanted []uint8) {
		all := []string{}
		for i := range wanted { // A slice is only ever a whole result, so every row is wanted.
			start, separator := len(all), ""
			if len(parameters) > 1 {
				separator = *at[string](separators, i)
			}
			all = split(all, *at[string](texts, i), separator)
			*at[[]string](results, i) = slices.Clip(all[start:])
			if i == 0 { // The other rows are likely to have as many.
				all = slices.Grow(all, min(len(all), maxForeseenPieces)*len(wanted))
			}
		}
	}
	return allocating(direct(run, kernel.Texts, parameters...))
}

func appendSplit(pieces []string, s, sep string) []string {
	return slices.AppendSeq(pieces, strings.SplitSeq(s, sep))
}

func appendFields(pieces []string, s, _ string) []string {
	return slices.AppendSeq(pieces, strings.FieldsSeq(s))
}

// countSplit is len(strings.Split(s, sep)). An empty separator splits after each character.
func countSplit(s, sep string) int {
	if sep == "" {
		return utf8.RuneCountInString(s)
	}
	return strings.Count(s, sep) + 1
}

func countFields(s string) (count int) {
	for range strings.FieldsSeq(s) {
		count++
	}
	return count
}

// nth returns "" if there is no such piece.
func nth(pieces iter.Seq[string], n int) string {
	for piece := range pieces {
		if n == 0 {
			return piece
		}
		n--
	}
	return ""
}

func sprintf[T int | float64 | string](format string, value T) string {
	return fmt.Sprintf(format, value)
}
