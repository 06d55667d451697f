package interp

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/control"
)

const (
	maxQuotedLine  = 160 // bytes on either side of a caret
	maxMessage     = 4000
	maxFramesShown = 10
)

// Explain writes an error for the user: what happened, at which of their lines, and what to do about it.
func (s *Session) Explain(err error) string {
	r := &report{sources: s.sources}
	var driver []kernel.Frame
	if failure, ok := err.(*kernel.Failure); ok { //nolint:errorlint // a task's failure lies further in
		driver, err = failure.Frames, failure.Cause
	}
	job, isJob := errors.AsType[*scheduler.JobError](err)
	inner, inFunction := errors.AsType[*kernel.Failure](err)
	placed, isPlaced := errors.AsType[*source.Error](err)
	switch {
	case isPlaced && placed.Error() == err.Error():
		r.headline(placed.Message)
		r.quote("at", placed.Pos.Filename, placed.Pos.Line, placed.Pos.Column)
		r.frames("called at", slices.DeleteFunc(slices.Clone(driver), sameLine(placed.Pos.Filename, placed.Pos.Line)))
		r.note("hint", placed.Hint)
	case inFunction && (!isJob || job.Error() == err.Error()):
		r.headline(causeText(inner.Cause))
		r.frames("at", inner.Frames)
		r.note("element", inner.Element)
		if isJob {
			r.note("task", job.Where())
		}
		if !isJob || len(driver) != 1 || !slices.ContainsFunc(inner.Frames, sameLine(driver[0].File, driver[0].Line)) {
			r.frames("action at", driver)
		}
	case isJob && job.Error() == err.Error():
		r.headline(job.Cause.Error())
		r.note("task", job.Where())
		r.frames("action at", driver)
	default:
		r.headline(causeText(err))
		r.frames("at", driver)
	}
	if errors.Is(err, scheduler.ErrStopped) {
		r.note("hint", "at the prompt, :connect URL starts a new application, and keeps your names and RDDs")
	}
	return strings.TrimSuffix(r.out.String(), "\n")
}

func sameLine(file string, line int) func(kernel.Frame) bool {
	return func(f kernel.Frame) bool { return f.File == file && f.Line == line }
}

func causeText(cause error) string {
	switch cause.(type) { //nolint:errorlint // a wrapped one has words of its own
	case *control.Panic, runtime.Error:
		return "panic: " + cause.Error()
	}
	return cause.Error()
}

type report struct {
	sources *source.Set
	out     strings.Builder
}

func (r *report) headline(message string) {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	for i, line := range strings.Split(abi.Unmark(message), "\n") {
		r.out.WriteString(map[bool]string{true: "error: ", false: "  "}[i == 0] + printable(line) + "\n")
	}
}

func printable(line string) string { return termtext.Escape(strings.ReplaceAll(line, "\t", "    ")) }

func (r *report) note(label, text string) {
	if text != "" {
		fmt.Fprintf(&r.out, "  %s: %s\n", label, printable(abi.Unmark(text)))
	}
}

func (r *report) frames(label string, frames []kernel.Frame) {
	for i, frame := range slices.Compact(slices.Clone(frames)) {
		if i == maxFramesShown {
			r.out.WriteString("  …\n")
			return
		}
		r.quote(label, frame.File, frame.Line, 0)
		label = "called at"
	}
}

// quote shows a line of the user's, with a caret under column unless that is 0.
func (r *report) quote(label, key string, number, column int) {
	if file, ok := strings.CutPrefix(key, source.ModuleFile); ok {
		fmt.Fprintf(&r.out, "  %s %s:%d\n", label, printable(file), number)
		return
	}
	text := r.sources.ByKey(key)
	if text == nil {
		return
	}
	line := text.Line(number)
	split := min(max(column-1, 0), len(line))
	before, after := line[:split], line[split:]
	if len(before) > maxQuotedLine {
		before = "…" + strings.ToValidUTF8(before[len(before)-maxQuotedLine:], "")
	}
	if len(after) > maxQuotedLine {
		after = strings.ToValidUTF8(after[:maxQuotedLine], "") + "…"
	}
	if column == 0 {
		fmt.Fprintf(&r.out, "  %s %s:%d\n    %s\n", label, text.Name, number, printable(strings.TrimSpace(after)))
		return
	}
	before = printable(strings.TrimLeft(before, " \t"))
	fmt.Fprintf(&r.out, "  %s %s:%d:%d\n    %s%s\n    %s^\n",
		label, text.Name, number, column, before, printable(after), strings.Repeat(" ", termtext.Width(before)))
}
