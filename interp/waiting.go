package interp

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/ferro/ferro/interp/front/source"
)

// waitingList is the held cells, in the order in which they were typed.
type waitingList struct {
	mu    sync.Mutex
	cells []*heldCell
}

// maxHeld bounds the work that each later cell does for the held ones.
const maxHeld = 1000

// add holds a cell in place of any that declare the same names. It reports false if the list is full.
func (w *waitingList) add(h *heldCell) bool {
	w.supersede(h.names)
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.cells) == maxHeld {
		return false
	}
	w.cells = append(w.cells, h)
	return true
}

func (w *waitingList) has(h *heldCell) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Contains(w.cells, h)
}

func (w *waitingList) remove(group ...*heldCell) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cells = slices.DeleteFunc(w.cells, func(h *heldCell) bool { return slices.Contains(group, h) })
}

// supersede drops the cells that declare any of these names.
func (w *waitingList) supersede(names []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cells = slices.DeleteFunc(w.cells, func(h *heldCell) bool {
		return slices.ContainsFunc(h.names, func(name string) bool {
			return name != "_" && name != "init" && slices.Contains(names, name)
		})
	})
}

// noteDeclared drops the held cells that declare any of these new names, and wakes those that wait for one.
func (w *waitingList) noteDeclared(names []string) {
	w.supersede(names)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, h := range w.cells {
		if provides(names, h.why.Missing) ||
			slices.ContainsFunc(h.apiNames, func(name string) bool { return slices.Contains(names, name) }) {
			h.isAwake, h.isBroken = true, false
		}
	}
}

// update records why h failed to check with the others. It is broken if no later declaration can help: either no name
// is missing, or the missing name is one that it declares itself.
func (w *waitingList) update(h *heldCell, why *source.Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	h.why, h.isAwake, h.isBroken = why, false, why.Missing == "" || slices.Contains(h.names, why.Missing)
}

// candidates returns the held cells that may check if they are taken together, apart from the failed ones. Each is
// awake, or waits for a name that another candidate declares.
func (w *waitingList) candidates(failed []*heldCell) []*heldCell {
	w.mu.Lock()
	defer w.mu.Unlock()
	group := slices.DeleteFunc(slices.Clone(w.cells), func(h *heldCell) bool {
		return h.isBroken || slices.Contains(failed, h)
	})
	providers := map[string]int{}
	count := func(h *heldCell, step int) {
		for _, name := range h.names {
			providers[name[max(0, strings.Index(name, ".")):]] += step
		}
	}
	for _, h := range group {
		count(h, 1)
	}
	for before := -1; len(group) != before; {
		before = len(group)
		for i, h := range slices.Backward(group) {
			if !h.isAwake && providers[h.why.Missing] == 0 {
				count(h, -1)
				group = slices.Delete(group, i, i+1)
			}
		}
	}
	return group
}

// names returns the set of names that held cells outside group would declare. It leaves out the cells whose failure the
// user has seen.
func (w *waitingList) names(group []*heldCell) map[string]bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	names := map[string]bool{}
	for _, h := range w.cells {
		for _, name := range h.names {
			names[name] = !h.hasFailed && !slices.Contains(group, h)
		}
	}
	return names
}

// firstCause follows a missing name through the held cells, to the one that waits for no other.
// It is nil if none declares the name.
func (w *waitingList) firstCause(missing string) *heldCell {
	w.mu.Lock()
	defer w.mu.Unlock()
	var cause *heldCell
	for seen := map[*heldCell]bool{}; ; missing = cause.why.Missing {
		i := slices.IndexFunc(w.cells, func(h *heldCell) bool { return !seen[h] && provides(h.names, missing) })
		if i < 0 {
			return cause
		}
		cause = w.cells[i]
		seen[cause] = true
	}
}

// explain adds a hint to err if the name that it finds undefined is declared in a held cell.
func (w *waitingList) explain(err error) error {
	if failure, ok := errors.AsType[*source.Error](err); ok {
		if cause := w.firstCause(failure.Missing); cause != nil {
			failure.Hint = "it is not declared yet, since " + cause.state()
		}
	}
	return err
}

// abandon empties the list, and returns why its cells never took effect.
func (w *waitingList) abandon() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var failures []error
	for _, h := range w.cells {
		waitsForAnother := slices.ContainsFunc(w.cells, func(other *heldCell) bool {
			return other != h && slices.Contains(other.names, h.why.Missing)
		})
		if !waitsForAnother && !h.hasFailed {
			failures = append(failures, &source.Error{
				Pos: h.why.Pos, Message: h.title() + " was never declared: " + h.why.Message, Hint: h.why.Hint,
			})
		}
	}
	w.cells = nil
	return failures
}
