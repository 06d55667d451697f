package console

import (
	"fmt"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
)

// Footer is what stays below the output. The terminal wraps its lines, so that they can be copied whole.
type Footer struct {
	Lines []string // may hold colours, but no other control characters
	// The cursor is on line CursorLine, after BeforeCursor columns of text. The line must have a character there.
	CursorLine, BeforeCursor int
}

// layout returns the rows of the screen that f takes, and the cursor's place among them.
func (f Footer) layout(columns int) (rows []string, row, column int) {
	for i, line := range f.Lines {
		wrapped := termtext.Wrap(line, columns)
		if i == f.CursorLine {
			row, column = len(rows), f.BeforeCursor
			for _, part := range wrapped[:len(wrapped)-1] {
				if column < termtext.Width(part) {
					break
				}
				row, column = row+1, column-termtext.Width(part)
			}
		}
		rows = append(rows, wrapped...)
	}
	return rows, row, column
}

// clip keeps the rows around the cursor, since what scrolls off the screen can never be erased.
func (f Footer) clip(columns, height int) Footer {
	rows, row, column := f.layout(columns)
	if len(rows) <= height {
		return f
	}
	first := min(max(row-height/2, 0), len(rows)-height)
	return Footer{Lines: rows[first : first+height], CursorLine: row - first, BeforeCursor: column}
}

func (f Footer) draw(columns int) string {
	rows, row, column := f.layout(columns)
	text := strings.Join(f.Lines, "\r\n")
	if strings.Contains(text, "\x1b") {
		text += "\x1b[0m" // a clipped row may have lost the end of its colour
	}
	return text + "\r" + move(len(rows)-1-row, 'A') + move(column, 'C')
}

// erase returns the sequence that clears f from the screen. It lays f out again for the current width, because a
// terminal wraps its lines again when it is resized.
func (f Footer) erase(columns int) string {
	if len(f.Lines) == 0 {
		return ""
	}
	_, row, _ := f.layout(columns)
	// Erasing the screen from its first cell makes tmux push a copy into the scrollback, so start from the second.
	return "\r" + move(row, 'A') + "\x1b[K\x1b[C\x1b[J\r"
}

func move(n int, direction byte) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}
