package host

import (
	"strings"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/front/source"
)

// QuoteFrame gives the name and text of a line of a backtrace, if the user typed it. A line of an imported
// package has only its name.
func (h *Host) QuoteFrame(frame kernel.Frame) (event.Frame, bool) {
	if file, ok := strings.CutPrefix(frame.File, source.ModuleFile); ok {
		return event.Frame{File: file, Line: frame.Line}, true
	}
	text := h.Sources.ByKey(frame.File)
	if text == nil {
		return event.Frame{}, false
	}
	line := strings.TrimSpace(text.Line(frame.Line))
	return event.Frame{File: text.Name, Line: frame.Line, Text: line[:min(len(line), maxSiteText)]}, true
}
