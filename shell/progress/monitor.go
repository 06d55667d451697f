// Package progress shows a bar for each running stage of a job that lasts, and then one line on how the job went.
package progress

import (
	"slices"
	"sync"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

const (
	lasting  = 500 * time.Millisecond // a shorter job shows nothing
	interval = 100 * time.Millisecond
	maxBars  = 6
)

// Monitor draws on a console. Attach it to the bus after the store, so that a job's bars
// are gone and its line is printed before the code that waits for it goes on.
type Monitor struct {
	store   *status.Store
	console *console.Console
	palette display.Palette

	mu      sync.Mutex
	watched func(status.Job) bool // nil while nothing is to be shown
	unmute  func()                // set while bars are shown
}

// New returns a monitor that watches nothing yet.
func New(store *status.Store, screen *console.Console, palette display.Palette) *Monitor {
	return &Monitor{store: store, console: screen, palette: palette}
}

// Watch shows the jobs that are chosen until stop is called.
func (m *Monitor) Watch(chosen func(status.Job) bool) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	outer := m.watched
	m.watched = chosen
	stopped := make(chan struct{})
	go m.redrawUntil(stopped)
	return func() {
		close(stopped)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.watched = outer
		m.hide()
	}
}

func (m *Monitor) redrawUntil(stopped <-chan struct{}) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-stopped:
			return
		case now := <-ticker.C:
			m.redraw(now)
		}
	}
}

func (m *Monitor) redraw(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.watched == nil {
		return
	}
	var stageIDs []int
	for _, job := range m.store.Jobs() {
		if job.State == status.Running && now.Sub(job.Submitted) >= lasting && m.watched(job) {
			stageIDs = append(stageIDs, job.StageIDs...)
		}
	}
	columns, _ := m.console.Size()
	var lines []string
	for _, active := range m.store.Progress() {
		if attempts := m.store.StageAttempts(active.StageID); len(attempts) > 0 &&
			slices.Contains(stageIDs, active.StageID) && len(lines) < maxBars {
			lines = append(lines, bar(attempts[len(attempts)-1], now, columns-1, m.palette))
		}
	}
	if len(lines) == 0 {
		m.hide()
		return
	}
	if m.unmute == nil {
		m.unmute = m.console.MuteEcho()
	}
	m.console.Show(&console.Footer{Lines: append(lines, " "), CursorLine: len(lines)})
}

func (m *Monitor) hide() {
	if m.unmute != nil {
		m.console.Show(nil)
		m.unmute()
		m.unmute = nil
	}
}

// OnEvent implements event.Listener.
func (m *Monitor) OnEvent(e event.Event) {
	end, ok := e.(*event.JobEnd)
	if !ok {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	job, ok := m.store.Job(end.JobID)
	if !ok || m.watched == nil || job.Ended.Sub(job.Submitted) < lasting || !m.watched(job) {
		return
	}
	m.hide()
	if job.State == status.Succeeded {
		m.console.Notify(m.palette.Paint(display.Faint, Summary(m.store, job)) + "\n")
	}
}
