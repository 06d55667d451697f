package editor

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/display"
)

const menuRows = 30

// menu is the candidates that are listed under the input.
type menu struct {
	start      int // where in the input they go
	candidates []Candidate
	selected   int // -1 until Tab is pressed again
}

// complete inserts what all the candidates share, and lists them.
func (in *input) complete() {
	before := in.before()
	offset, candidates := in.Complete(before)
	if len(candidates) == 0 {
		return
	}
	in.menu = &menu{start: utf8.RuneCountInString(before[:offset]), candidates: candidates, selected: -1}
	if shared := sharedPrefix(candidates); len(shared) >= len(before)-offset || len(candidates) == 1 {
		in.replace(in.menu.start, in.cursor, printable(shared))
	}
}

func sharedPrefix(candidates []Candidate) string {
	shared := candidates[0].Text
	for _, c := range candidates {
		for !strings.HasPrefix(c.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// pressInMenu handles a key while the menu is open, and reports whether it consumed the key. Keys other than Tab and
// Shift-Tab close the menu.
func (in *input) pressInMenu(k key) bool {
	m, n := in.menu, len(in.menu.candidates)
	switch {
	case k.code == readline.CharTab && n > 1:
		m.selected = (m.selected + 1) % n
	case k.code == keyBackTab:
		m.selected = (max(m.selected, 0) + n - 1) % n
	default:
		in.menu = nil
		return m.selected >= 0 && k.code == readline.CharEnter
	}
	in.replace(m.start, in.cursor, printable(m.candidates[m.selected].Text))
	return true
}

// lines lists a few candidates with their details, and many in a grid.
func (m *menu) lines(columns, rows int, palette display.Palette) []string {
	rows = max(min(rows, menuRows), 1)
	widest := 0
	for _, c := range m.candidates {
		widest = max(widest, termtext.Width(termtext.Escape(c.Text)))
	}
	cell := func(i int) string {
		text := termtext.Escape(m.candidates[i].Text)
		if i == m.selected {
			text = palette.Paint(display.Selected, text)
		}
		return termtext.Pad(text, widest+2)
	}
	var lines []string
	if len(m.candidates) <= rows {
		for i, c := range m.candidates {
			lines = append(lines, termtext.Fit(cell(i)+palette.Paint(display.Faint, termtext.Escape(c.Detail)), columns-1))
		}
		return lines
	}
	perRow := max((columns-1)/(widest+2), 1)
	first := max(m.selected, 0) / (perRow * rows) * (perRow * rows)
	last := min(first+perRow*rows, len(m.candidates))
	for i := first; i < last; i += perRow {
		row := ""
		for j := i; j < min(i+perRow, last); j++ {
			row += cell(j)
		}
		lines = append(lines, termtext.Fit(row, columns-1))
	}
	if note := m.note(len(m.candidates) - last); note != "" {
		lines = append(lines, termtext.Fit(palette.Paint(display.Faint, note), columns-1))
	}
	return lines
}

func (m *menu) note(hidden int) string {
	switch {
	case m.selected >= 0:
		return termtext.Escape(m.candidates[m.selected].Detail)
	case hidden > 0:
		return fmt.Sprintf("and %d more", hidden)
	}
	return ""
}
