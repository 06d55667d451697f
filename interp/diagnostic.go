package interp

import (
	"fmt"
	"strings"

	"github.com/ferro/ferro/core/redact"
	"github.com/ferro/ferro/internal/termtext"
)

// Diagnostic is an error or a warning as data, which each front end presents in its own way.
type Diagnostic struct {
	Message   string // It may have several lines.
	IsWarning bool
	Details   []Detail
}

// Detail is one more thing to say about a Diagnostic. It has either a Text or a Place.
type Detail struct {
	Label string // Such as "at", "called at", "element" or "hint".
	Text  string
	Place *Place
}

// Place is a position in a cell or a file.
type Place struct {
	File         string
	Line, Column int    // Both count from 1. Column is in bytes, and is 0 if only the line is known.
	Code         string // The whole line, or empty if the file is not the user's.
}

// Place returns where the fault is, or nil if that is not known.
func (d Diagnostic) Place() *Place {
	for _, detail := range d.Details {
		if detail.Place != nil {
			return detail.Place
		}
	}
	return nil
}

// Style is how a front end lays out the parts of a Diagnostic that it may want to colour, cut or fold.
type Style interface {
	// Headline is given "error" or "warning", and the message's first line.
	Headline(severity, message string) string
	// Prose is given any other line of words.
	Prose(line string) string
	// Quote is given a line of code, and the terminal column of the fault in it, or -1.
	Quote(code string, caret int) string
}

// Render writes the diagnostic for a terminal. Nothing that it gives the style holds a control character.
func (d Diagnostic) Render(style Style) string {
	severity := "error"
	if d.IsWarning {
		severity = "warning"
	}
	message := strings.Split(d.Message, "\n")
	lines := []string{style.Headline(severity, printable(message[0]))}
	for _, line := range message[1:] {
		lines = append(lines, style.Prose("  "+printable(line)))
	}
	for _, detail := range d.Details {
		switch place := detail.Place; {
		case place != nil:
			lines = append(lines, style.Prose(fmt.Sprintf("  %s %s", detail.Label, printable(place.String()))))
			if place.Code != "" {
				lines = append(lines, style.Quote(place.excerpt()))
			}
		case detail.Label == "":
			lines = append(lines, style.Prose("  "+printable(detail.Text)))
		default:
			lines = append(lines, style.Prose(fmt.Sprintf("  %s: %s", detail.Label, printable(detail.Text))))
		}
	}
	return strings.Join(lines, "\n")
}

func (d Diagnostic) String() string { return d.Render(plainStyle{}) }

func (p *Place) String() string {
	if p.Column == 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// maxExcerpt is the most bytes that are quoted on either side of a fault.
const maxExcerpt = 160

// excerpt returns the indented part of the line that is worth showing, and the fault's terminal column in it, or -1.
func (p *Place) excerpt() (code string, caret int) {
	line, column := p.Code, p.Column
	if hidden := redact.URLs(line); hidden != line {
		line, column = hidden, 0 // The mask has moved what a caret would point at.
	}
	split := min(max(column-1, 0), len(line))
	before, after := line[:split], line[split:]
	if len(before) > maxExcerpt {
		before = "…" + strings.ToValidUTF8(before[len(before)-maxExcerpt:], "")
	}
	if len(after) > maxExcerpt {
		after = strings.ToValidUTF8(after[:maxExcerpt], "") + "…"
	}
	if column == 0 {
		return QuoteIndent + printable(strings.TrimSpace(after)), -1
	}
	before = QuoteIndent + printable(strings.TrimLeft(before, " \t"))
	return before + printable(after), termtext.Width(before)
}

// QuoteIndent starts each line of code that a Diagnostic quotes.
const QuoteIndent = "    "

func printable(line string) string { return termtext.Escape(strings.ReplaceAll(line, "\t", "    ")) }

type plainStyle struct{}

func (plainStyle) Headline(severity, message string) string { return severity + ": " + message }

func (plainStyle) Prose(line string) string { return line }

func (plainStyle) Quote(code string, caret int) string {
	if caret < 0 {
		return code
	}
	return code + "\n" + termtext.PadLeft("^", caret+1)
}
