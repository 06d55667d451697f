package master

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/units"
)

const (
	firstBackoff      = 100 * time.Millisecond
	longestBackoff    = 30 * time.Second
	retainedExecutors = 100
)

func (m *Machine) launch(app *application, w *worker, cores int, memory int64) {
	e := m.reserve(app, w, &protocol.ExecutorKey{AppId: app.id, Id: app.nextExecutor}, cores, memory)
	description := proto.CloneOf(app.Application)
	description.ExecutorMemory = memory
	app.nextExecutor++
	m.log.Infof("launching executor %s with %s on %s", e.key.Path(), units.Plural(cores, "core"), w.Id)
	m.send(w.peer, &protocol.Message{Body: &protocol.Message_LaunchExecutor{
		LaunchExecutor: &protocol.LaunchExecutor{Key: e.key, Cores: int32(cores), Application: description},
	}})
}

// reserve records an executor, and takes its cores and memory from what its worker has free.
func (m *Machine) reserve(app *application, w *worker, key *protocol.ExecutorKey, cores int, memory int64) *executor {
	e := &executor{key: key, app: app, worker: w, cores: cores, memory: memory}
	app.executors[key.GetId()], app.cores, app.staying, m.changed = e, app.cores+cores, app.staying+1, true
	if app.state == Waiting {
		app.state = Running
	}
	w.executors, w.freeCores, w.freeMemory = append(w.executors, e), w.freeCores-cores, w.freeMemory-memory
	if w.freeCores <= 0 {
		delete(m.available, w)
	}
	return e
}

func killMessage(key *protocol.ExecutorKey, reason string) *protocol.Message {
	return &protocol.Message{
		Body: &protocol.Message_KillExecutor{KillExecutor: &protocol.KillExecutor{Key: key, Reason: reason}},
	}
}

func (m *Machine) kill(e *executor, reason string) {
	if e.killedFor == "" {
		e.killedFor, m.changed = cmp.Or(reason, "its driver asked"), true
		e.blameless = e.blameless || e.app.staying > e.app.demand
		e.leave()
		m.send(e.worker.peer, killMessage(e.key, e.killedFor))
	}
}

func (e *executor) leave() {
	if !e.leaving {
		e.leaving = true
		e.app.staying--
	}
}

func (m *Machine) executorChanged(w *worker, update *protocol.ExecutorUpdate) {
	i := slices.IndexFunc(w.executors, func(e *executor) bool {
		return e.key.Id == update.Key.GetId() && e.key.AppId == update.Key.GetAppId()
	})
	if i < 0 {
		return
	}
	switch e := w.executors[i]; {
	case update.State.Ended():
		m.endExecutor(e, update.State, update.Reason)
	case update.State == protocol.ExecutorState_RUNNING && e.state == protocol.ExecutorState_LAUNCHING:
		e.state, e.address = update.State, update.Address
		m.tellDriver(e, "")
	}
}

func (m *Machine) tellDriver(e *executor, reason string) {
	if e.app.active() && e.app.answered {
		m.send(e.app.peer, &protocol.Message{Body: &protocol.Message_ExecutorUpdate{ExecutorUpdate: &protocol.ExecutorUpdate{
			Key: e.key, State: e.state, Reason: reason, Address: e.address, Host: e.worker.Host,
			Cores: int32(e.cores), WorkerUiUrl: e.worker.UiUrl,
		}}})
	}
}

func (m *Machine) endExecutor(e *executor, state protocol.ExecutorState, reason string) {
	app, w := e.app, e.worker
	m.log.Infof("executor %s is %s: %s", e.key.Path(), state, reason)
	e.state, m.changed = state, true
	e.leave()
	if w.draining {
		app.drainingCores -= e.cores
	} else {
		m.available[w] = true
	}
	w.executors = slices.DeleteFunc(w.executors, func(other *executor) bool { return other == e })
	w.freeCores, w.freeMemory = w.freeCores+e.cores, w.freeMemory+e.memory
	delete(app.executors, e.key.Id)
	app.cores -= e.cores
	info := e.info()
	info.Reason = reason
	app.ended = keepLast(append(app.ended, info), retainedExecutors)
	m.tellDriver(e, reason)
	if e.registered {
		app.registered--
	} else if app.active() && state != protocol.ExecutorState_LOST && !w.draining && !e.blameless {
		m.diedAtStart(e, reason)
	}
}

// diedAtStart backs off from the executor's worker, and fails the application after too many such deaths in a row.
func (m *Machine) diedAtStart(e *executor, reason string) {
	app := e.app
	app.startFailures++
	app.lastFailure = fmt.Sprintf("on %s: %s", e.worker.Host, reason)
	failures := app.backoffs[e.worker].failures
	app.backoffs[e.worker] = launchBackoff{failures + 1, m.now.Add(min(firstBackoff<<min(failures, 16), longestBackoff))}
	if m.maxRetries >= 0 && app.startFailures >= m.maxRetries && len(app.executors) == 0 {
		m.removeApplication(app, Failed, app.describeStartFailures())
	}
}

func (a *application) sortedExecutors() []*executor {
	return slices.SortedFunc(maps.Values(a.executors), func(x, y *executor) int { return cmp.Compare(x.key.Id, y.key.Id) })
}
