package runner

import (
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/executor"
)

const (
	// maxHold is the longest that the outcome of a task waits for others to share its message.
	maxHold = 2 * time.Millisecond
	// maxHeldBytes is the size from which outcomes are sent at once.
	maxHeldBytes = 64 << 10
)

// reports is the outcomes of tasks that have not been sent yet. A message costs far more than a short task does, so
// an executor that has queued tasks to get on with reports several at a time.
type reports struct {
	mu      sync.Mutex
	held    []*protocol.TaskReport
	endedAt []time.Time
	payload []byte
	timer   *time.Timer
}

// TaskEnded implements executor.Driver.
func (s *session) TaskEnded(outcome *executor.Outcome) {
	endedAt := time.Now()
	typed, _ := outcome.Result.Value.(typedRows)
	outcome.Result.Value = typed.rows
	encoded := s.codec.EncodeOutcome(outcome, typed.elem)

	r := &s.reports
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(encoded) >= maxHeldBytes {
		s.sendReportsLocked() // A large outcome travels alone, so that it is not copied.
	}
	r.add(outcome.TaskID, endedAt, encoded)
	// The driver hears when half of the queue is used up, so that it can send more before the other half is.
	switch {
	case len(r.held) > s.executor.Backlog() || len(r.payload) >= maxHeldBytes || outcome.Err != nil:
		s.sendReportsLocked()
	case len(r.held) == 1:
		r.timer = time.AfterFunc(maxHold, s.sendReports)
	}
}

func (r *reports) add(taskID int64, endedAt time.Time, encoded []byte) {
	if len(r.held) == 0 {
		r.payload = encoded
	} else {
		// Each outcome is aligned to 8 bytes, so that the driver can use its rows in place.
		r.payload = append(append(r.payload, make([]byte, -len(r.payload)&7)...), encoded...)
	}
	r.held = append(r.held, &protocol.TaskReport{
		Id: taskID, Offset: int64(len(r.payload) - len(encoded)), Size: int64(len(encoded)),
	})
	r.endedAt = append(r.endedAt, endedAt)
}

func (s *session) sendReports() {
	s.reports.mu.Lock()
	defer s.reports.mu.Unlock()
	s.sendReportsLocked()
}

func (s *session) sendReportsLocked() {
	r := &s.reports
	if len(r.held) == 0 {
		return
	}
	if r.timer != nil {
		r.timer.Stop()
	}
	for _, stream := range s.streams {
		stream.flush()
	}
	now := time.Now()
	for i, report := range r.held {
		report.AgeNanos = int64(now.Sub(r.endedAt[i]))
	}
	s.link.Send(&protocol.Message{
		Payload: r.payload, Body: &protocol.Message_TasksEnded{TasksEnded: &protocol.TaskReports{Reports: r.held}},
	})
	r.held, r.endedAt, r.payload, r.timer = nil, r.endedAt[:0], nil, nil
}

// returnQueued gives the queued tasks back to the driver. It holds the lock so that the driver hears of this before it
// hears of any later end of a task, from which it would conclude that one of these had started.
func (s *session) returnQueued() {
	s.reports.mu.Lock()
	defer s.reports.mu.Unlock()
	ids := s.executor.Recall()
	s.sendReportsLocked()
	if len(ids) > 0 {
		s.link.Send(&protocol.Message{Body: &protocol.Message_TasksReturned{TasksReturned: &protocol.TaskIDs{Ids: ids}}})
	}
}
