// Package termtext measures, cuts and escapes text for a terminal. Everything that ferro lays out uses it, so that the
// echo, tables, error carets and the editor agree on how wide a character is.
//
// Widths are in terminal columns, and are counted by grapheme cluster, so a wide or combined character is never split.
// Colour sequences have no width. Any other control character must be escaped before its text is measured.
package termtext

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// glyphs yields the offset and width of each character of s as a reader sees it, which may be several runes.
// It skips colour sequences.
func glyphs(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for rest := s; rest != ""; {
			if rest[0] == '\x1b' {
				_, rest, _ = strings.Cut(rest, "m")
				continue
			}
			offset := len(s) - len(rest)
			var width int
			_, rest, width, _ = uniseg.FirstGraphemeClusterInString(rest, -1)
			if !yield(offset, width) {
				return
			}
		}
	}
}

// Width is the number of columns that one line takes. Colours take none.
func Width(s string) int {
	total := 0
	for _, w := range glyphs(s) {
		total += w
	}
	return total
}

// Wrap breaks one line into the rows that a terminal of that many columns would.
func Wrap(s string, columns int) []string {
	var rows []string
	start, used := 0, 0
	for i, w := range glyphs(s) {
		if used+w > columns && used > 0 {
			rows, start, used = append(rows, s[start:i]), i, 0
		}
		used += w
	}
	return append(rows, s[start:])
}

// Fit cuts one line to at most that many columns, and marks the cut.
func Fit(s string, columns int) string {
	if Width(s) <= columns {
		return s
	}
	used := 0
	for i, w := range glyphs(s) {
		used += w
		if used >= columns {
			s = s[:i]
			break
		}
	}
	if strings.Contains(s, "\x1b") {
		s += "\x1b[0m"
	}
	return s + "…"
}

// Pad adds spaces until s takes that many columns.
func Pad(s string, columns int) string { return s + spaces(columns-Width(s)) }

// PadLeft is Pad for text that is aligned to the right.
func PadLeft(s string, columns int) string { return spaces(columns-Width(s)) + s }

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// Escape replaces by Go escapes whatever a terminal would act on or could not show: control characters, marks that
// change the direction of text, and invalid bytes.
func Escape(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// EscapeLines is Escape for text that keeps its line breaks and tabs.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		parts := strings.Split(line, "\t")
		for j, part := range parts {
			parts[j] = Escape(part)
		}
		lines[i] = strings.Join(parts, "\t")
	}
	return strings.Join(lines, "\n")
}
