// Package display makes text for a terminal: measured, cut to fit, coloured and laid out in tables.
package display

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// RuneWidth is the number of columns that a terminal gives r.
func RuneWidth(r rune) int {
	switch {
	case r < ' ':
		return 0
	case r < unicode.MaxASCII:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// glyphs yields the offset and width of each character of s that is no part of a colour sequence.
func glyphs(s string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		inColour := false
		for i, r := range s {
			if inColour || r == '\x1b' {
				inColour = r != 'm'
			} else if !yield(i, RuneWidth(r)) {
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
		if used += w; used >= columns {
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

// Escape spells out what a terminal would obey and not show: control characters, changes of direction and invalid
// bytes.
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

// Fold breaks one line at blanks so that its rows fit, and indents those after the first by two more than it.
// A word that is wider than a row is left to the terminal. With columns 0 it changes nothing.
func Fold(line string, columns int) string {
	if columns <= 0 || Width(line) <= columns {
		return line
	}
	text := strings.TrimLeft(line, " ")
	used := len(line) - len(text)
	indent := spaces(used + 2)
	var out strings.Builder
	out.WriteString(spaces(used))
	for i, word := range strings.Split(text, " ") {
		switch width := Width(word); {
		case i == 0:
		case used+1+width > columns && len(indent)+width <= columns && word != "":
			out.WriteString("\n" + indent)
			used = len(indent)
		default:
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		if used += Width(word); used > columns {
			used = (used-1)%columns + 1
		}
	}
	return out.String()
}
