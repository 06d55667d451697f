package master

import (
	"cmp"
	"slices"
	"time"

	"github.com/ferro/ferro/cluster/recovery"
)

// The states of drivers, applications, workers and masters, in Spark's words.
const (
	Submitted = "SUBMITTED"
	Waiting   = "WAITING"
	Running   = "RUNNING"
	Finished  = "FINISHED"
	Failed    = "FAILED"
	Killed    = "KILLED"

	Alive          = "ALIVE"
	Decommissioned = "DECOMMISSIONED"
	Dead           = "DEAD"

	Unknown = "UNKNOWN" // either, until it comes back to a new leader

	Standby    = "STANDBY"
	Recovering = "RECOVERING"
)

// State is a copy of what a master knows. Memory is in bytes.
type State struct {
	URL       string
	Status    string // Alive, Standby or Recovering
	LeaderURL string // empty if none is known
	Started   time.Time
	Workers   []WorkerInfo      // the living by id, then the dead
	Active    []ApplicationInfo // oldest first
	Completed []ApplicationInfo
	Drivers   []DriverInfo // oldest first
}

// DriverInfo describes a submitted driver. While it waits, Reason says why.
type DriverInfo = recovery.Driver

// WorkerInfo describes a worker.
type WorkerInfo struct {
	ID, Host, UIURL    string
	State              string
	Reason             string // why it is dead
	Registered         time.Time
	Cores, CoresUsed   int
	Memory, MemoryUsed int64
}

// ApplicationInfo describes an application.
type ApplicationInfo struct {
	ID, Name, User, Host, UIURL string
	State                       string
	Reason                      string // why it has no executor, or why it ended
	Submitted, Ended            time.Time
	IdleSince                   time.Time // zero while it runs jobs
	Cores                       int       // granted
	MaxCores, ExecutorCores     int       // 0 if unset
	ExecutorMemory              int64
	Executors                   []ExecutorInfo // the living, then the latest to have ended
}

// ExecutorInfo describes an executor.
type ExecutorInfo struct {
	ID, AppID                   string
	WorkerID, Host, WorkerUIURL string
	State                       string
	Reason                      string // why it ended
	Cores                       int
	Memory                      int64
}

// State returns a copy of what the Machine knows. The caller fills in the URLs and Started.
func (m *Machine) State() State {
	state := State{Status: Alive, Completed: slices.Clone(m.finishedApps)}
	if !m.recoverBy.IsZero() {
		state.Status = Recovering
	}
	for _, w := range m.awaitedWorkers {
		state.Workers = append(state.Workers, awaitedInfo(w))
	}
	for _, w := range m.workers {
		state.Workers = append(state.Workers, w.info())
	}
	slices.SortFunc(state.Workers, func(x, y WorkerInfo) int { return cmp.Compare(x.ID, y.ID) })
	state.Workers = append(state.Workers, m.deadWorkers...)
	for _, app := range m.queue {
		state.Active = append(state.Active, app.info())
	}
	for _, d := range m.drivers {
		state.Drivers = append(state.Drivers, m.driverInfo(d))
	}
	slices.SortFunc(state.Active, func(x, y ApplicationInfo) int {
		return cmp.Or(x.Submitted.Compare(y.Submitted), cmp.Compare(x.ID, y.ID))
	})
	return state
}

func (w *worker) info() WorkerInfo {
	state := Alive
	if w.draining {
		state = Decommissioned
	}
	return WorkerInfo{
		ID: w.Id, Host: w.Host, UIURL: w.UiUrl, State: state, Registered: w.registered,
		Cores: int(w.Cores), CoresUsed: int(w.Cores) - w.freeCores, Memory: w.Memory, MemoryUsed: w.Memory - w.freeMemory,
	}
}

func (a *application) info() ApplicationInfo {
	info := ApplicationInfo{
		ID: a.id, Name: a.Name, User: a.User, Host: a.Host, UIURL: a.uiURL, State: a.state, Reason: a.explained,
		Submitted: a.submitted, IdleSince: a.idleSince,
		Cores: a.cores, MaxCores: int(a.MaxCores), ExecutorCores: int(a.ExecutorCores), ExecutorMemory: a.ExecutorMemory,
	}
	for _, e := range a.sortedExecutors() {
		info.Executors = append(info.Executors, e.info())
		info.ExecutorMemory = max(info.ExecutorMemory, e.memory)
	}
	info.Executors = append(info.Executors, a.ended...)
	return info
}

func (e *executor) info() ExecutorInfo {
	return ExecutorInfo{
		ID: e.key.Name(), AppID: e.key.AppId, WorkerID: e.worker.Id, Host: e.worker.Host, WorkerUIURL: e.worker.UiUrl,
		State: e.state.String(), Cores: e.cores, Memory: e.memory,
	}
}
