package event

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/redact"
)

// Redact returns e with the passwords of URLs hidden in all text that comes from the user: typed lines, names,
// descriptions, errors and accumulators. Events are shared, so e itself does not change.
func Redact(e Event) Event {
	switch e := e.(type) {
	case *ApplicationStart:
		return edited(e, func(e *ApplicationStart) bool { return hide(&e.AppName) })
	case *ExecutorRemoved:
		return edited(e, func(e *ExecutorRemoved) bool { return hide(&e.Reason) })
	case *JobStart:
		return edited(e, (*JobStart).redact)
	case *JobEnd:
		return edited(e, func(e *JobEnd) bool { return hide(&e.Error) })
	case *StageSubmitted:
		return edited(e, func(e *StageSubmitted) bool { return e.Stage.redact() })
	case *StageCompleted:
		return edited(e, func(e *StageCompleted) bool { return hide(&e.FailureReason) })
	case *StageAccumulated:
		return edited(e, func(e *StageAccumulated) bool {
			return editEach(&e.Accumulators, func(a *AccumulatorInfo) bool { return hide(&a.Name, &a.Value) })
		})
	case *TaskEnd:
		if e.Reason != Success {
			return edited(e, (*TaskEnd).redact)
		}
	}
	return e
}

// Each redact method works on a shallow copy, and reports whether it changed anything. It replaces the slices, maps
// and pointers that it changes, since the original shares them.

func (e *JobStart) redact() bool {
	changed := hide(&e.CallSite.Text, &e.Group, &e.Description)
	for key, value := range e.Properties {
		if hide(&value) {
			e.Properties = maps.Clone(e.Properties)
			e.Properties[key], changed = value, true
		}
	}
	return editEach(&e.Stages, (*StageInfo).redact) || changed
}

func (s *StageInfo) redact() bool {
	changed := editEach(&s.RDDs, func(r *RDDInfo) bool { return hide(&r.Name, &r.CallSite.Text) })
	return hide(&s.CallSite.Text) || changed
}

func (e *TaskEnd) redact() bool {
	original := e.Backtrace
	if original != nil {
		e.Backtrace = edited(original, func(b *Backtrace) bool {
			changed := editEach(&b.Frames, func(f *Frame) bool { return hide(&f.Text) })
			return hide(&b.Element) || changed
		})
	}
	return hide(&e.Error) || e.Backtrace != original
}

// hide redacts each text in place, and reports whether any changed.
func hide(texts ...*string) (changed bool) {
	for _, text := range texts {
		if hidden := redact.URLs(*text); hidden != *text {
			*text, changed = hidden, true
		}
	}
	return changed
}

// edited applies edit to a copy of original. It returns the copy only if edit reports a change.
func edited[T any](original *T, edit func(*T) bool) *T {
	if duplicate := *original; edit(&duplicate) {
		return &duplicate
	}
	return original
}

// editEach applies edit to a copy of each item. If that changes any, a new slice takes the place of the old.
func editEach[T any](items *[]T, edit func(*T) bool) (changed bool) {
	var duplicate T
	for i := range *items {
		duplicate = (*items)[i]
		if !edit(&duplicate) {
			continue
		}
		if !changed {
			*items, changed = slices.Clone(*items), true
		}
		(*items)[i] = duplicate
	}
	return changed
}
