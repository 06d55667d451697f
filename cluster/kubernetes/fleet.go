package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/ferro/ferro/cluster/backend"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
)

const defaultExecutors = 2

// stage is how far an executor has come.
type stage int

const (
	pending    stage = iota // its pod is waiting to run, or the driver has yet to reach it
	announced               // the backend has its address
	registered              // with the backend
	ended                   // its pod is still to be deleted
	settled                 // nothing is left to do
)

// executor is one pod. It is remembered until the pod is gone.
type executor struct {
	id       int32
	name     string
	created  time.Time
	stage    stage
	draining bool // its pod is being deleted, and it serves on for a while
	obstacle obstacle
	contact  *contact // nil until its container runs
}

// fleet keeps the number of executors that is wanted. It belongs to the manager's goroutine.
type fleet struct {
	*Manager
	listener backend.Listener
	life     context.Context // ends at Stop
	calls    context.Context // ends a little later

	configured, most, wanted int
	executors                map[int32]*executor
	nextID                   int32

	crashes, creations, deletions backoff
	startFailures                 int // executors that have died at start since one registered
	troubles
}

func newFleet(m *Manager, maxCores int, listener backend.Listener) (*fleet, error) {
	f := &fleet{
		Manager: m, listener: listener, executors: map[int32]*executor{}, nextID: 1,
		configured: conf.ExecutorInstances.GetOr(m.conf, defaultExecutors),
		most:       cmp.Or(maxCores, math.MaxInt32) / m.blueprint.cores,
	}
	if f.most == 0 {
		return nil, fmt.Errorf("%s is %d, which is too few for an executor of %d cores",
			conf.CoresMax.Key, maxCores, m.blueprint.cores)
	}
	f.resize(-1)
	return f, nil
}

func (f *fleet) resize(executors int) {
	if executors < 0 {
		executors = f.configured
	}
	f.wanted = min(executors, f.most)
}

// within returns the executors, newest first, that have come this far and are not draining.
func (f *fleet) within(first, last stage) (found []*executor) {
	for _, e := range f.executors {
		if first <= e.stage && e.stage <= last && !e.draining {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *executor) int { return cmp.Compare(b.id, a.id) })
	return found
}

// step makes at most one call, so that news is not kept waiting behind many. It returns the time until the next is due.
func (f *fleet) step() time.Duration {
	waiting, missing := f.within(pending, pending), f.wanted-len(f.within(pending, registered))
	// Those whose containers run are nearest to being of use.
	slices.SortStableFunc(waiting, func(a, b *executor) int { return cmp.Compare(a.progress(), b.progress()) })
	for _, e := range waiting[:max(min(-missing, len(waiting)), 0)] {
		f.end(e, ending{protocol.ExecutorState_KILLED, "it is no longer needed"}, false)
	}
	wait := time.Hour
	if over := f.within(ended, ended); len(over) > 0 {
		wait = time.Until(f.deletions.until)
		if wait <= 0 {
			f.delete(over[0])
			return 0
		}
	}
	if missing <= 0 {
		f.refusal = obstacle{}
	} else if len(waiting) < conf.KubeMaxPendingPods.GetOr(f.conf, math.MaxInt) {
		wait = min(wait, max(time.Until(f.crashes.until), time.Until(f.creations.until)))
		if wait <= 0 {
			f.create()
		}
	}
	return wait
}

func (f *fleet) create() {
	pod := f.blueprint.podFor(f.nextID)
	err := f.api.createPod(f.calls, pod)
	if err == nil {
		f.executors[f.nextID] = &executor{id: f.nextID, name: pod.Name, created: time.Now()}
		f.refusal, f.creations = obstacle{}, backoff{}
	} else {
		f.refusal = obstacle{"API server", err.Error()}
		f.creations.fail()
	}
	if err == nil || mayHaveHappened(err) {
		f.nextID++
	}
}

func (f *fleet) delete(e *executor) {
	if err := f.api.delete(f.calls, pods, e.name); err != nil {
		f.deletions.fail()
		f.warn(obstacle{"deletion", err.Error()})
		return
	}
	e.stage, f.deletions = settled, backoff{}
}

// listed takes all the pods that there were at some moment after asked.
func (f *fleet) listed(pods []corev1.Pod, asked time.Time) {
	present := map[string]bool{}
	for i := range pods {
		present[pods[i].Name] = true
		f.changed(&pods[i], false)
	}
	for _, e := range f.executors {
		if !present[e.name] && e.created.Before(asked) {
			f.gone(e, podStatus{Pod: &corev1.Pod{}}.deletion())
		}
	}
}

func (f *fleet) changed(pod *corev1.Pod, deleted bool) {
	id, err := strconv.ParseInt(pod.Labels[executorLabel], 10, 32)
	if err != nil || pod.Name != f.blueprint.podName(int32(id)) {
		return // somebody's copy of a pod, as from kubectl debug
	}
	e := f.executors[int32(id)]
	if e == nil { // made by a call that seemed to fail
		e = &executor{id: int32(id), name: pod.Name, stage: ended}
		f.executors[e.id] = e
	}
	status := podStatus{pod, f.blueprint.main.Name}
	how, over := status.ending()
	if !over {
		how = status.deletion()
	}
	switch {
	case deleted:
		f.gone(e, how)
	case e.stage >= ended:
	case over:
		f.end(e, how, pod.DeletionTimestamp == nil)
		if pod.DeletionTimestamp != nil || !conf.KubeDeleteOnTermination.Get(f.conf) {
			e.stage = settled
		}
	case pod.DeletionTimestamp != nil && e.stage == pending:
		f.end(e, how, false)
		e.stage = settled
	case pod.DeletionTimestamp != nil:
		e.draining = true
	case e.stage == pending:
		f.approach(e, status)
	}
}

func (f *fleet) gone(e *executor, how ending) {
	f.end(e, how, false)
	delete(f.executors, e.id)
	f.creations.until = time.Time{} // its share of a quota is free
}

func (f *fleet) registered(id int32) {
	if e := f.executors[id]; e != nil && e.stage == announced {
		e.stage, f.startFailures, f.death = registered, 0, obstacle{}
	}
}

func (f *fleet) kill(id int32, reason string) {
	if e := f.executors[id]; e != nil {
		needed := len(f.within(pending, registered)) <= f.wanted
		f.end(e, ending{protocol.ExecutorState_KILLED, reason}, e.stage < registered && needed && !e.draining)
	}
}

// end writes an executor off, once. After a fault, its replacement waits.
func (f *fleet) end(e *executor, how ending, fault bool) {
	if e.stage >= ended {
		return
	}
	started := e.stage == registered
	e.stage, e.draining = ended, false
	if e.contact != nil {
		e.contact.stop()
	}
	f.log.Infof("executor %d, in pod %s, has ended: %s", e.id, e.name, how.reason)
	f.listener.ExecutorChanged(&protocol.ExecutorUpdate{Key: f.key(e), State: how.state, Reason: how.reason})
	if !fault {
		return
	}
	if e.created.After(f.crashes.latest) { // pods that were made together and die together count once
		f.crashes.fail()
	}
	if !started {
		f.diedAtStart(e, how.reason)
	}
}

func (f *fleet) diedAtStart(e *executor, reason string) {
	f.startFailures++
	f.death = obstacle{"death", fmt.Sprintf("the executor in pod %s died at start: %s", e.name, reason)}
	if f.startFailures >= conf.MaxExecutorFailures.GetOr(f.conf, max(3, 2*f.wanted)) {
		f.giveUp(fmt.Errorf("%d executors in a row died at start (%s), the last in pod %s: %s",
			f.startFailures, conf.MaxExecutorFailures.Key, e.name, reason))
	}
}

// giveUp ends the application, unless it has executors to go on with.
func (f *fleet) giveUp(reason error) {
	if f.most > 0 && len(f.within(announced, registered)) == 0 {
		f.most, f.wanted = 0, 0
		f.listener.Evicted(reason)
	}
}

func (f *fleet) key(e *executor) *protocol.ExecutorKey {
	return &protocol.ExecutorKey{AppId: f.blueprint.appID, Id: e.id}
}
