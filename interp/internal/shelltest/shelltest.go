// Package shelltest gives the tests of interp/run the closures that real cells make.
//
// It runs the cells in a local session, and takes the closures from the plan of an RDD. It only interprets, so the
// tests need no Go compiler.
package shelltest

import (
	"context"
	"io"
	"testing"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/interp"
)

// Closures runs some declarations, and returns the closures that an action on the RDD would capture, sources first.
func Closures(t *testing.T, declarations, expression string) (closures []kernel.Closure) {
	t.Helper()
	settings := Settings(t)
	sc, err := rdd.NewContext(settings, rdd.Options{})
	must(t, err)
	session := interp.New(interp.Options{Conf: settings, Context: sc, Stderr: io.Discard})
	t.Cleanup(func() {
		session.Close()
		must(t, sc.Stop())
	})
	_, err = session.Run(t.Context(), "declarations", declarations, interp.Include)
	must(t, err)
	r, err := session.InspectRDD(t.Context(), "expression", expression)
	must(t, err)
	stages, err := r.Explain(t.Context())
	must(t, err)
	for _, stage := range stages {
		for _, step := range stage.Steps {
			closures = append(closures, step.Closures...)
		}
	}
	return closures
}

// Settings are those of a local shell with no compiler.
func Settings(t *testing.T) *conf.Conf {
	settings, _, err := conf.Load(conf.Sources{Conf: []string{"spark.master=local[1]", "ferro.tier=interpreted"}})
	must(t, err)
	return settings
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Task is a kernel.Task that has its own copy of whatever some closures write to.
type Task struct{ copies kernel.Copies }

// NewTask makes a task for those closures.
func NewTask(closures []kernel.Closure) *Task {
	task := &Task{kernel.Copies{Private: map[kernel.Region]bool{}}}
	for _, closure := range closures {
		for _, use := range closure.Uses() {
			if use.Writes {
				task.copies.Private[use.Region] = true
			}
		}
	}
	return task
}

// Stdout implements kernel.Task.
func (*Task) Stdout() io.Writer { return io.Discard }

// Stderr implements kernel.Task.
func (*Task) Stderr() io.Writer { return io.Discard }

// Copies implements kernel.Task.
func (task *Task) Copies() *kernel.Copies { return &task.copies }

// Call runs a closure of a func(int) int in the task.
func (task *Task) Call(t *testing.T, closure kernel.Closure, x int) int {
	t.Helper()
	k, err := closure.Open(context.Background(), task)
	must(t, err)
	defer k.Close()
	out := []int{0}
	k.Map(batch.Of([]int{x}), batch.Of(out))
	return out[0]
}
