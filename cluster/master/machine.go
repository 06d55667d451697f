package master

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/units"
)

// Peer names a connection. Numbers are never reused.
type Peer int64

// Envelope is a message that the Machine wants sent. With no message it asks for the connection to be closed.
type Envelope struct {
	To      Peer
	Message *protocol.Message
}

// Machine is the master's state, for one goroutine. Call SetTime, then any other methods, then Schedule and
// TakeChanges.
type Machine struct {
	// UIURL is passed on to workers.
	UIURL string

	spreadOut                          bool
	defaultCores, maxRetries, retained int
	recoveryTimeout                    time.Duration
	log                                *event.Logger

	now      time.Time
	outbox   []Envelope
	changed  bool // Something has changed since resources were last handed out.
	appCount int

	workers      map[Peer]*worker
	workersByID  map[string]*worker
	available    map[*worker]bool // those with a free core, so that a busy cluster costs little to look through
	apps         map[Peer]*application
	queue        []*application // in the order of registration, but whoever lowers its demand goes to the back
	deadWorkers  []WorkerInfo
	finishedApps []ApplicationInfo
	drivers      []*driver // The submitted ones, oldest first, with the latest to have ended.

	term           int64
	changes        recovery.Records
	recoverBy      time.Time // zero unless it is recovering
	awaitedWorkers map[string]recovery.Worker
	awaitedApps    map[string]*application // they are in the queue too
}

type worker struct {
	*protocol.RegisterWorker
	peer       Peer
	registered time.Time
	freeCores  int
	freeMemory int64
	executors  []*executor
	drivers    int
	draining   bool
}

type application struct {
	*protocol.Application
	peer      Peer
	id        string
	state     string
	submitted time.Time
	idleSince time.Time // zero while it runs jobs
	uiURL     string
	answered  bool // it has been told its id
	inherited bool // It registered with an earlier leader.

	maxCores, cores int
	drainingCores   int // those of its cores that are on draining workers
	demand          int // how many executors it wants
	staying         int // how many of its executors are neither being killed nor on a draining worker
	contended       bool
	nextExecutor    int32
	executors       map[int32]*executor
	registered      int // how many of them the driver has reached
	ended           []ExecutorInfo

	startFailures int // in a row
	lastFailure   string
	backoffs      map[*worker]launchBackoff
	explained     string
}

// launchBackoff keeps an application off a worker on which its executors die at start, for twice as long each time.
type launchBackoff struct {
	failures int
	until    time.Time
}

type executor struct {
	key        *protocol.ExecutorKey
	app        *application
	worker     *worker
	cores      int
	memory     int64
	state      protocol.ExecutorState
	registered bool
	leaving    bool // it no longer counts toward its application's demand
	address    string
	blameless  bool   // its end is no failure to start, even if the driver has not reached it
	killedFor  string // set once its worker has been told to kill it
}

// NewMachine returns a master with no workers.
func NewMachine(c *conf.Conf, log *event.Logger) *Machine {
	return &Machine{
		spreadOut: conf.SpreadOut.Get(c), defaultCores: conf.DefaultCores.GetOr(c, math.MaxInt32),
		maxRetries: conf.MaxExecutorRetries.Get(c), retained: conf.RetainedApplications.Get(c), log: log,
		workers: map[Peer]*worker{}, workersByID: map[string]*worker{}, available: map[*worker]bool{},
		apps:            map[Peer]*application{},
		recoveryTimeout: conf.RecoveryTimeout.GetOr(c, conf.WorkerTimeout.Get(c)), changes: recovery.Records{},
		awaitedWorkers: map[string]recovery.Worker{}, awaitedApps: map[string]*application{},
	}
}

// SetTime sets the clock, which must never go back.
func (m *Machine) SetTime(now time.Time) { m.now = now }

// Receive takes a message. One that is late, repeated or out of place does no harm.
func (m *Machine) Receive(from Peer, message *protocol.Message) {
	if w := m.workers[from]; w != nil {
		if update := message.GetExecutorUpdate(); update != nil {
			m.executorChanged(w, update)
		} else if message.GetWorkerDraining() != nil {
			m.drain(w)
		} else {
			m.aboutDrivers(w, message)
		}
	} else if app := m.apps[from]; app != nil {
		m.fromDriver(app, message)
	} else if registration := message.GetRegisterWorker(); registration != nil {
		m.addWorker(from, registration)
	} else if description := message.GetRegisterApplication(); description != nil {
		m.addApplication(from, description)
	} else {
		m.fromClient(from, message)
	}
}

// Disconnected removes the worker or the application whose connection has ended.
func (m *Machine) Disconnected(peer Peer, reason string) {
	if w := m.workers[peer]; w != nil {
		m.removeWorker(w, reason)
	} else if app := m.apps[peer]; app != nil {
		m.removeApplication(app, Failed, "its driver was lost: "+reason)
	}
}

// KillApplication ends an application, and reports whether it was there.
func (m *Machine) KillApplication(id string) bool {
	i := m.find(id)
	if i >= 0 {
		m.removeApplication(m.queue[i], Killed, "it was killed at the master")
	}
	return i >= 0
}

func (m *Machine) find(appID string) int {
	return slices.IndexFunc(m.queue, func(app *application) bool { return app.id == appID })
}

func (m *Machine) send(to Peer, message *protocol.Message) {
	if to != nobody {
		m.outbox = append(m.outbox, Envelope{to, message})
	}
}

func (m *Machine) addWorker(peer Peer, registration *protocol.RegisterWorker) {
	if old := m.workersByID[registration.Id]; old != nil {
		m.removeWorker(old, "it registered again")
	}
	m.deadWorkers = slices.DeleteFunc(m.deadWorkers, func(dead WorkerInfo) bool { return dead.ID == registration.Id })
	w := &worker{
		RegisterWorker: registration, peer: peer, registered: m.now, freeCores: int(registration.Cores),
		freeMemory: registration.Memory,
	}
	stored, awaited := m.awaitedWorkers[w.Id]
	if awaited {
		w.registered = stored.Registered
		delete(m.awaitedWorkers, w.Id)
	}
	m.changes.PutWorker(recovery.Worker{
		ID: w.Id, Host: w.Host, Cores: w.Cores, Memory: w.Memory, Registered: w.registered,
	})
	m.workers[peer], m.workersByID[w.Id], m.available[w], m.changed = w, w, true, true
	m.log.Infof("worker %s registered with %s and %s", w.Id, units.Plural(w.freeCores, "core"), conf.FormatSize(w.Memory))
	m.send(peer, &protocol.Message{
		Body: &protocol.Message_RegisteredWorker{
			RegisteredWorker: &protocol.RegisteredWorker{MasterUiUrl: m.UIURL, Term: m.term},
		},
	})
	for _, running := range registration.Executors {
		m.adopt(w, running, awaited)
	}
	m.adoptDrivers(w)
	if registration.Draining {
		m.drain(w)
	}
}

// drain gives a worker no more executors, and lets those that it has be replaced before they exit.
func (m *Machine) drain(w *worker) {
	if w.draining {
		return
	}
	m.log.Infof("worker %s is draining", w.Id)
	for _, e := range w.executors {
		e.leave()
		e.app.drainingCores += e.cores
	}
	w.draining, m.changed = true, true
	delete(m.available, w)
}

const retainedWorkers = 100

func (m *Machine) removeWorker(w *worker, reason string) {
	if w.draining && len(w.executors)+w.drivers == 0 {
		reason = "it was drained"
		m.log.Infof("worker %s has left", w.Id)
	} else {
		m.log.Warnf("lost worker %s: %s", w.Id, reason)
	}
	delete(m.workers, w.peer)
	delete(m.workersByID, w.Id)
	m.send(w.peer, nil)
	for _, e := range slices.Clone(w.executors) {
		m.endExecutor(e, protocol.ExecutorState_LOST, fmt.Sprintf("its worker on %s was lost: %s", w.Host, reason))
	}
	m.loseDriversOf(w, reason)
	delete(m.available, w)
	for _, app := range m.queue {
		delete(app.backoffs, w)
	}
	m.recordDeadWorker(w.info(), reason)
}

func (m *Machine) recordDeadWorker(info WorkerInfo, reason string) {
	info.State, info.Reason = Dead, reason
	m.deadWorkers, m.changed = keepLast(append(m.deadWorkers, info), retainedWorkers), true
	m.changes.DropWorker(info.ID)
}

func newApplication(id string, description *protocol.Application) *application {
	return &application{
		Application: description, id: id, peer: nobody,
		executors: map[int32]*executor{}, backoffs: map[*worker]launchBackoff{},
	}
}

func (m *Machine) addApplication(peer Peer, description *protocol.Application) {
	app := m.awaitedApps[description.Id]
	delete(m.awaitedApps, description.Id)
	if app == nil {
		app = newApplication(fmt.Sprintf("app-%s-%04d", m.now.Format("20060102150405"), m.appCount), description)
		app.submitted, m.queue, m.appCount = m.now, append(m.queue, app), m.appCount+1
	}
	app.Application, app.peer, app.idleSince, app.uiURL = description, peer, m.now, description.UiUrl
	app.nextExecutor, app.demand = max(app.nextExecutor, description.FirstExecutorId), wanted(description.Demand)
	app.maxCores = int(description.MaxCores)
	if app.maxCores <= 0 {
		app.maxCores = m.defaultCores
	}
	app.state = Waiting
	if len(app.executors) > 0 {
		app.state = Running
	}
	m.apps[peer], m.changed = app, true
	m.store(app)
	m.log.Infof("application %s registered: %s", app.id, app.describe())
	if !m.linkToDriver(app) {
		m.removeApplication(app, Failed, "its driver has been killed, or given up for lost")
		return
	}
	// A worker that is large enough may only be slow to come back, if the driver itself has had to register again.
	if reason := m.whyNoMemory(app.ExecutorMemory, conf.ExecutorMemory); reason != "" && description.Id == "" {
		m.removeApplication(app, Failed, "each executor "+reason)
	}
}

func (m *Machine) fromDriver(app *application, message *protocol.Message) {
	switch body := message.Body.(type) {
	case *protocol.Message_ExecutorRegistered:
		if e := app.executors[body.ExecutorRegistered.GetId()]; e != nil && !e.registered {
			e.registered, app.registered, app.startFailures = true, app.registered+1, 0
			delete(app.backoffs, e.worker)
		}
	case *protocol.Message_KillExecutor:
		if e := app.executors[body.KillExecutor.Key.GetId()]; e != nil {
			m.kill(e, body.KillExecutor.Reason)
		}
	case *protocol.Message_ApplicationEnded:
		state := Finished
		if body.ApplicationEnded != 0 {
			state = Failed
		}
		m.removeApplication(app, state, fmt.Sprint("its driver exited with code ", body.ApplicationEnded))
	case *protocol.Message_Demand:
		m.resize(app, wanted(body.Demand))
	case *protocol.Message_Activity:
		m.changed = true
		app.idleSince, app.uiURL = time.Time{}, body.Activity.UiUrl
		if !body.Activity.Busy {
			app.idleSince = m.now.Add(-time.Duration(body.Activity.IdleMillis) * time.Millisecond)
		}
	}
}

// removeApplication kills an application's executors. They keep their cores until they have exited, so that no core is
// granted twice.
func (m *Machine) removeApplication(app *application, state, reason string) {
	m.log.Infof("application %s is %s: %s", app.id, state, reason)
	delete(m.apps, app.peer)
	delete(m.awaitedApps, app.id)
	m.changes.DropApplication(app.id)
	m.dequeue(app)
	app.state, m.changed = state, true
	if state != Finished {
		m.send(app.peer, &protocol.Message{Body: &protocol.Message_ApplicationRemoved{ApplicationRemoved: reason}})
	}
	m.send(app.peer, nil)
	info := app.info()
	info.Ended, info.Reason = m.now, reason
	for i := range info.Executors {
		if e := &info.Executors[i]; e.Reason == "" {
			e.State, e.Reason = protocol.ExecutorState_KILLED.String(), applicationEnded
		}
	}
	m.finishedApps = keepLast(append(m.finishedApps, info), m.retained)
	for _, e := range app.sortedExecutors() {
		m.kill(e, applicationEnded)
	}
}

const applicationEnded = "its application ended"

func (a *application) active() bool {
	return a.state == Waiting || a.state == Running || a.state == Unknown
}

func keepLast[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
