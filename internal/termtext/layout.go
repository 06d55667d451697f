package termtext

import "strings"

// Gutter stands between the columns of a table.
const Gutter = "  "

// TableWidth is the room that columns of these widths take, with their gutters.
func TableWidth(widths []int) int {
	total := len(Gutter) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}

// Narrow reduces widths until the table fits in room, or until each column is at its least. It always takes from the
// column that has the most to spare.
func Narrow(widths, least []int, room int) {
	for excess := TableWidth(widths) - room; excess > 0; excess-- {
		widest := 0
		for i := range widths {
			if widths[i]-least[i] > widths[widest]-least[widest] {
				widest = i
			}
		}
		if widths[widest] <= least[widest] {
			return
		}
		widths[widest]--
	}
}

// Fill breaks a paragraph between words, so that its lines fit. With columns 0 it stays one line.
func Fill(paragraph string, columns int) string {
	var out strings.Builder
	used := 0
	for word := range strings.FieldsSeq(paragraph) {
		switch {
		case used == 0:
		case columns > 0 && used+1+Width(word) > columns:
			out.WriteByte('\n')
			used = 0
		default:
			out.WriteByte(' ')
			used++
		}
		out.WriteString(word)
		used += Width(word)
	}
	return out.String()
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
		used += Width(word)
		if used > columns {
			used = (used-1)%columns + 1
		}
	}
	return out.String()
}
