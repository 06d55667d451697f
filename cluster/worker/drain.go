package worker

import (
	"context"
	"errors"
	"maps"
	"slices"
	"syscall"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

var errDraining = errors.New("its worker is draining")

// Drain takes no more executors, and asks those that run to leave. It stops supervised drivers, which start again
// elsewhere, and lets other drivers carry on. It returns when all have gone, when their time is up, or when ctx ends.
func (w *Worker) Drain(ctx context.Context) {
	timeout := conf.WorkerDrainTimeout.Get(w.conf)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if ctx.Err() != nil {
		return
	}
	leaving, drivers := w.beginDrain()
	w.Log.Infof("draining: executors have %v to leave; another signal stops them at once", timeout)
	for _, p := range leaving {
		select {
		case <-p.ended:
		case <-ctx.Done():
			w.Log.Warnf("the drain is cut short: executor %s still runs", p.launch.Key.Path())
			return
		}
	}
	for _, d := range drivers {
		select {
		case <-d.ended:
		case <-ctx.Done():
			w.Log.Warnf("the drain is cut short: a driver still runs")
			return
		}
	}
}

func (w *Worker) beginDrain() ([]*process, []*driverProcess) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.draining = true
	w.tellMasterLocked(&protocol.Message{
		Body: &protocol.Message_WorkerDraining{WorkerDraining: &protocol.WorkerDraining{}},
	})
	for _, p := range w.processes {
		if p.address != "" {
			_ = p.signal(syscall.SIGTERM) // it may have just exited
		} else {
			p.kill(errDraining)
		}
	}
	for _, d := range w.drivers {
		if d.attempt.Submission.GetSupervise() {
			d.stop(errDraining)
		}
	}
	return w.sortedProcesses(), slices.Collect(maps.Values(w.drivers))
}
