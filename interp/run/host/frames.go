package host

import (
	"strings"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
)

// QuoteFrame gives the name and text of a line of a backtrace, if the user typed it.
func (h *Host) QuoteFrame(frame kernel.Frame) (event.Frame, bool) {
	text := h.Sources.ByKey(frame.File)
	if text == nil {
		return event.Frame{}, false
	}
	line := strings.TrimSpace(text.Line(frame.Line))
	return event.Frame{File: text.Name, Line: frame.Line, Text: line[:min(len(line), maxSiteText)]}, true
}
