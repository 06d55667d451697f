package interp

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/redact"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/control"
)

const (
	maxMessage     = 4000
	maxFramesShown = 10
)

// Explain is the plain text of DiagnosticOf.
func (s *Session) Explain(err error) string { return s.DiagnosticOf(err).String() }

// errorList has all the type errors of a text, and at least one. To code that expects one error, it is the first.
type errorList []error

func (l errorList) Error() string { return l[0].Error() }
func (l errorList) Unwrap() error { return l[0] }

// DiagnosticsOf is DiagnosticOf for an error of Check, which may stand for several.
func (s *Session) DiagnosticsOf(err error) (all []Diagnostic) {
	list, isList := errors.AsType[errorList](err)
	if !isList || list.Error() != err.Error() {
		list = errorList{err}
	}
	for _, each := range list {
		all = append(all, s.DiagnosticOf(each))
	}
	return all
}

// DiagnosticOf says for the user what an error means: what happened, at which of their lines, and what to do about it.
func (s *Session) DiagnosticOf(err error) Diagnostic {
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
	return r.Diagnostic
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

// report builds a Diagnostic. It hides the passwords of URLs, since diagnostics often go to a log.
type report struct {
	Diagnostic
	sources *source.Set
}

func (r *report) headline(message string) {
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	r.Message = redact.URLs(abi.Unmark(message))
}

func (r *report) note(label, text string) {
	if text != "" {
		r.Details = append(r.Details, Detail{Label: label, Text: redact.URLs(abi.Unmark(text))})
	}
}

func (r *report) frames(label string, frames []kernel.Frame) {
	for i, frame := range slices.Compact(slices.Clone(frames)) {
		if i == maxFramesShown {
			r.Details = append(r.Details, Detail{Text: "…"})
			return
		}
		r.quote(label, frame.File, frame.Line, 0)
		label = "called at"
	}
}

// quote adds a place in the user's code or in a module. Column is 0 if only the line is known.
func (r *report) quote(label, key string, line, column int) {
	if file, ok := strings.CutPrefix(key, source.ModuleFile); ok {
		r.Details = append(r.Details, Detail{Label: label, Place: &Place{File: file, Line: line}})
	} else if text := r.sources.ByKey(key); text != nil {
		place := &Place{File: text.Name, Line: line, Column: column, Code: text.Line(line)}
		r.Details = append(r.Details, Detail{Label: label, Place: place})
	}
}
