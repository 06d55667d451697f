// Package progress shows a bar for each running stage of a long job, and then one line on how the job went.
//
// A Monitor keeps no state of jobs. Ten times a second it reads the status store, and draws the bars as the console's
// footer. It also listens for the end of a job, so that the bars are gone before the job's result is printed. A job
// that takes less than half a second shows nothing.
package progress

import (
	"sync"
	"time"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/status"
)

const (
	lasting  = 500 * time.Millisecond // a shorter job shows nothing
	interval = 100 * time.Millisecond
	maxBars  = 6
)

// View presents the progress of jobs. A Monitor makes one call at a time.
type View interface {
	// ShowBars replaces the bars that are shown. With none, it removes them.
	ShowBars([]Bar)
	// ShowSummary says how a job went that has succeeded.
	ShowSummary(job status.Job, summary string)
}

// Monitor follows the jobs of an application. Attach it to the bus after the store, so that a job's bars are gone and
// its summary is shown before the code that waits for it goes on.
type Monitor struct {
	store *status.Store

	mu      sync.Mutex
	view    View
	watched func(status.Job) bool // It is nil while nothing is to be shown.
	hasBars bool
}

// New returns a monitor that watches nothing yet.
func New(store *status.Store) *Monitor { return &Monitor{store: store} }

// Watch shows the jobs that are chosen until stop is called.
func (m *Monitor) Watch(view View, chosen func(status.Job) bool) (stop func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hide()
	outerView, outer := m.view, m.watched
	m.view, m.watched = view, chosen
	stopped := make(chan struct{})
	go m.redrawUntil(stopped)
	return func() {
		close(stopped)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.hide()
		m.view, m.watched = outerView, outer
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
	jobOfStage := map[int]int{}
	for _, job := range m.store.Jobs() {
		if job.State == status.Running && now.Sub(job.Submitted) >= lasting && m.watched(job) {
			for _, id := range job.StageIDs {
				jobOfStage[id] = job.ID
			}
		}
	}
	var bars []Bar
	for _, active := range m.store.Progress() {
		jobID, isWatched := jobOfStage[active.StageID]
		if attempts := m.store.StageAttempts(active.StageID); isWatched && len(attempts) > 0 && len(bars) < maxBars {
			bars = append(bars, Bar{JobID: jobID, Stage: attempts[len(attempts)-1], now: now})
		}
	}
	if len(bars) == 0 {
		m.hide()
		return
	}
	m.hasBars = true
	m.view.ShowBars(bars)
}

func (m *Monitor) hide() {
	if m.hasBars {
		m.hasBars = false
		m.view.ShowBars(nil)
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
		m.view.ShowSummary(job, Summary(m.store, job))
	}
}
