package compute

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/plan"
)

// scope is the kernel.Task of one operator on one partition. What is added to accumulators is kept by scope and not
// by task, so that the driver can count a partition once however many tasks and jobs of an action compute it.
type scope struct {
	task   *task
	node   *plan.Node // nil for an accumulator's merge
	copies *kernel.Copies
	muted  bool

	mu       sync.Mutex // a user's function may add from goroutines of its own
	partials []*partial
}

func (s *scope) Stdout() io.Writer { return &s.task.lineWriters().stdout }

func (s *scope) Stderr() io.Writer { return &s.task.lineWriters().stderr }

func (s *scope) Copies() *kernel.Copies { return s.copies }

// Context ends when the task is killed.
func (s *scope) Context() context.Context { return s.task.Context }

// SetAlarm has *alarm called if Context ends before the task does.
func (s *scope) SetAlarm(alarm *func()) { s.task.SetAlarm(alarm) }

// Metrics lets a kernel add its own times, from the task's goroutine.
func (s *scope) Metrics() *event.Metrics { return s.task.Metrics }

// IsProfiled tells a kernel to wait for compiled code, since a profile can name only the lines of that.
func (s *scope) IsProfiled() bool { return s.task.isProfiled }

// taskOutput is where a task prints. Most tasks print nothing, so the writers are made when they are first wanted.
type taskOutput struct {
	stdout, stderr io.Writer
	lines          atomic.Pointer[lineWriters]
}

type lineWriters struct{ stdout, stderr lineWriter }

func (t *task) lineWriters() *lineWriters {
	o := &t.output
	if o.lines.Load() == nil {
		o.lines.CompareAndSwap(nil, &lineWriters{
			lineWriter{to: o.stdout, shared: &t.env.printing}, lineWriter{to: o.stderr, shared: &t.env.printing},
		})
	}
	return o.lines.Load()
}

func (o *taskOutput) flush() {
	if lines := o.lines.Load(); lines != nil {
		lines.stdout.flush()
		lines.stderr.flush()
	}
}

// maxLine is the longest unfinished line that is held back.
const maxLine = 1 << 20

// lineWriter keeps the lines of tasks that print at once from mixing.
type lineWriter struct {
	to     io.Writer
	shared *sync.Mutex

	mu      sync.Mutex
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, p...)
	if last := bytes.LastIndexByte(p, '\n'); last >= 0 {
		return len(p), w.send(len(w.pending) - len(p) + last + 1)
	}
	if len(w.pending) > maxLine {
		return len(p), w.send(len(w.pending))
	}
	return len(p), nil
}

func (w *lineWriter) send(n int) error {
	w.shared.Lock()
	defer w.shared.Unlock()
	_, err := w.to.Write(w.pending[:n])
	w.pending = append(w.pending[:0], w.pending[n:]...)
	return err
}

func (w *lineWriter) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) > 0 {
		_ = w.send(len(w.pending)) // as with fmt.Print, a broken stream fails nothing
	}
}
