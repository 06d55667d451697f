package shell

import (
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/display"
)

// diagnosticStyle colours a diagnostic, and fits it to the width of a stream.
type diagnosticStyle struct{ stream }

func (s diagnosticStyle) Headline(severity, message string) string {
	colour := display.Failure
	if severity == "warning" {
		colour = display.Warning
	}
	return s.fold(s.Paint(colour, severity+":") + " " + message)
}

func (s diagnosticStyle) Prose(line string) string { return s.fold(line) }

// Quote cuts the code to one row that holds the fault, since a caret cannot point into a line that wraps.
func (s diagnosticStyle) Quote(code string, caret int) string {
	if caret < 0 {
		return code
	}
	if columns := s.width(); columns > 4*len(interp.QuoteIndent) && termtext.Width(code) > columns {
		if excess := min(caret-columns/2, termtext.Width(code)-columns); excess > 0 {
			start := interp.QuoteIndent + "…"
			dropped := termtext.Wrap(code, excess+termtext.Width(start)+1)[0]
			code = start + code[len(dropped):]
			caret += termtext.Width(start) - termtext.Width(dropped)
		}
		code = termtext.Fit(code, columns)
	}
	return code + "\n" + termtext.PadLeft(s.Paint(display.Failure, "^"), caret+1)
}
