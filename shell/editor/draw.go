package editor

import (
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

func expandTabs(s string) string { return strings.ReplaceAll(s, "\t", "    ") }

func (in *input) promptOf(line int) string {
	if line == 0 {
		return in.Prompt
	}
	return in.MorePrompt
}

func (in *input) lines() []string {
	lines := strings.Split(in.Palette.Highlight(expandTabs(in.String())), "\n")
	for i := range lines {
		lines[i] = in.promptOf(i) + lines[i]
	}
	return lines
}

// transcript is what stays on the screen once the input has been read.
func (in *input) transcript() string {
	lines := in.lines()
	if last := len(lines) - 1; last > 0 && lines[last] == in.MorePrompt {
		lines = lines[:last]
	}
	return strings.Join(lines, "\n")
}

func (in *input) footer(columns, rows int) *console.Footer {
	start, end := in.lineAt(in.cursor)
	f := &console.Footer{Lines: in.lines(), CursorLine: strings.Count(in.before(), "\n")}
	f.BeforeCursor = termtext.Width(in.promptOf(f.CursorLine) + expandTabs(string(in.text[start:in.cursor])))
	if termtext.Width(expandTabs(string(in.text[in.cursor:end]))) == 0 {
		f.Lines[f.CursorLine] += " " // for the cursor to stand on, which may take a new row
	}
	if in.menu != nil {
		f.Lines = append(f.Lines, in.menu.lines(columns, rows/2, in.Palette)...)
	}
	if in.search != nil {
		label := "search: "
		if in.search.isFailing {
			label = "not found: "
		}
		f.Lines = append(f.Lines, in.Palette.Paint(display.Faint, label)+termtext.Escape(in.search.query))
	}
	return f
}
