package master

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
)

const firstApp = "app-20300102030405-0000"

// succession is a new leader, and the executors that the one before it launched.
type succession struct {
	*desk
	running []Envelope
}

// failOver gives an application what it can get of two workers, "1" and "2", of two cores each.
// Then the leader changes.
func failOver(t *testing.T, app *protocol.Application) succession {
	d := newDesk()
	d.Recover(1, d.storedState(t))
	d.addWorker(2, 2*gib)
	d.addWorker(2, 2*gib)
	d.addApp(app)
	running, _ := d.take()
	return succession{d, running}.again(t)
}

func (s succession) again(t *testing.T) succession {
	next := newDesk()
	next.peers, next.stored = s.peers, s.stored
	next.Recover(s.term+1, s.storedState(t))
	next.wait(0)
	return succession{next, s.running}
}

func (d *desk) storedState(t *testing.T) recovery.State {
	state, err := d.stored.Decode("memory")
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func (s succession) workerReturns(id Peer, draining bool) Peer {
	registration := &protocol.RegisterWorker{Id: fmt.Sprint(id), Cores: 2, Memory: 2 * gib, Draining: draining}
	for _, launch := range s.running {
		if launch.To == id {
			cores := launch.Message.GetLaunchExecutor().Cores
			registration.Executors = append(registration.Executors,
				&protocol.RunningExecutor{Key: keyOf(launch), Cores: cores, Memory: gib, Address: "rack:1"})
		}
	}
	s.peers++
	return s.tell(s.peers, &protocol.Message{Body: &protocol.Message_RegisterWorker{RegisterWorker: registration}})
}

// expect compares the status, the workers, the applications, and the orders given to workers since the last call.
func (d *desk) expect(t *testing.T, want string) {
	t.Helper()
	state := d.State()
	got := []string{state.Status}
	for _, w := range state.Workers {
		got = append(got, fmt.Sprintf("worker %s %s %d", w.ID, w.State, w.CoresUsed))
	}
	for _, app := range state.Active {
		got = append(got, fmt.Sprintf("app %s %s %d", app.ID[len(app.ID)-1:], app.State, app.Cores))
	}
	for _, e := range d.sent {
		if launch := e.Message.GetLaunchExecutor(); launch != nil {
			got = append(got, "launch "+launch.Key.Name())
		} else if kill := e.Message.GetKillExecutor(); kill != nil {
			got = append(got, "kill "+kill.Key.Name())
		}
	}
	if d.sent = nil; strings.Join(got, ", ") != want {
		t.Fatalf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestANewLeaderKeepsExecutorsInWhateverOrderItsPeersReturn(t *testing.T) {
	for _, order := range []string{"d12", "1d2", "12d"} {
		s := failOver(t, &protocol.Application{})
		s.expect(t, "RECOVERING, worker 1 UNKNOWN 0, worker 2 UNKNOWN 0, app 0 UNKNOWN 0")
		for _, peer := range order {
			if peer == 'd' {
				s.addApp(&protocol.Application{Id: firstApp})
			} else {
				s.workerReturns(Peer(peer-'0'), false)
			}
		}
		announced := 0
		for _, e := range s.sent {
			if e.Message.GetExecutorUpdate().GetAddress() == "rack:1" {
				announced++
			}
		}
		if announced != 2 {
			t.Errorf("%s: the driver was told of %d executors", order, announced)
		}
		s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 2, app 0 RUNNING 4")
	}
}

func TestALeaderThatFailsWhileRecoveringLosesNothing(t *testing.T) {
	s := failOver(t, &protocol.Application{})
	s.workerReturns(1, false)
	s = s.again(t)
	s.workerReturns(2, false)
	s.workerReturns(1, false)
	s.addApp(&protocol.Application{Id: firstApp})
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 2, app 0 RUNNING 4")
}

func TestANewApplicationGetsOnlyFreeCoresDuringRecovery(t *testing.T) {
	s := failOver(t, &protocol.Application{MaxCores: 2})
	s.addApp(&protocol.Application{})
	if reason := s.State().Active[1].Reason; !strings.Contains(reason, "waits for 2 workers to come back") {
		t.Errorf("its reason is %q", reason)
	}
	s.workerReturns(1, false)
	s.expect(t, "RECOVERING, worker 1 ALIVE 2, worker 2 UNKNOWN 0, app 0 UNKNOWN 1, app 1 RUNNING 1, launch 0")
}

func TestAWorkerThatIsLateIsReplacedAndThenHasItsExecutorsKilled(t *testing.T) {
	s := failOver(t, &protocol.Application{MaxCores: 2, ExecutorCores: 1})
	s.addApp(&protocol.Application{Id: firstApp, MaxCores: 2, ExecutorCores: 1, FirstExecutorId: 2})
	s.workerReturns(1, false)
	s.wait(time.Minute - 1)
	s.expect(t, "RECOVERING, worker 1 ALIVE 1, worker 2 UNKNOWN 0, app 0 RUNNING 1")
	if _, wakeAt := s.Schedule(); !wakeAt.Equal(s.recoverBy) {
		t.Errorf("it would wake at %v", wakeAt)
	}
	s.wait(1)
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 DEAD 0, app 0 RUNNING 2, launch 2")
	late := s.workerReturns(2, false)
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 1, app 0 RUNNING 2, kill 0")
	s.tell(late, updateMessage(keyOf(s.running[0]), protocol.ExecutorState_KILLED, ""))
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 0, app 0 RUNNING 2")
}

func TestADriverThatIsLateLosesItsExecutorsAndItsID(t *testing.T) {
	s := failOver(t, &protocol.Application{})
	s.workerReturns(1, false)
	s.workerReturns(2, false)
	s.wait(time.Minute)
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 2, kill 0, kill 1")
	if stored := s.storedState(t); len(stored.Applications) > 0 || len(stored.Workers) != 2 {
		t.Errorf("the store has %+v", stored)
	}
	s.addApp(&protocol.Application{Id: firstApp, FirstExecutorId: 2})
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 2, app 1 WAITING 0")
}

func TestDemandSurvivesAFailover(t *testing.T) {
	one := &protocol.Demand{Executors: 1}
	s := failOver(t, &protocol.Application{Demand: one})
	driver := s.addApp(&protocol.Application{Id: firstApp, Demand: one})
	s.workerReturns(1, false)
	s.workerReturns(2, false)
	s.expect(t, "ALIVE, worker 1 ALIVE 0, worker 2 ALIVE 2, app 0 RUNNING 2")
	s.tell(driver, demandMessage(2))
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 ALIVE 2, app 0 RUNNING 4, launch 1")
	if s.addApp(&protocol.Application{}); !s.contended[driver] {
		t.Error("it is not told that another waits")
	}
}

func TestDrainingSurvivesAFailover(t *testing.T) {
	one := &protocol.Demand{Executors: 1}
	s := failOver(t, &protocol.Application{MaxCores: 2, Demand: one})
	draining := s.workerReturns(2, true)
	s.workerReturns(1, false)
	s.addApp(&protocol.Application{Id: firstApp, MaxCores: 2, Demand: one})
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 DECOMMISSIONED 2, app 0 RUNNING 4, launch 1")
	s.tell(draining, updateMessage(keyOf(s.running[0]), protocol.ExecutorState_EXITED, ""))
	s.addApp(&protocol.Application{})
	s.expect(t, "ALIVE, worker 1 ALIVE 2, worker 2 DECOMMISSIONED 0, app 0 RUNNING 2, app 1 WAITING 0")
}

func TestAnApplicationsEnvironmentIsNotStored(t *testing.T) {
	s := failOver(t, &protocol.Application{Name: "notes", ExecutorEnv: map[string]string{"TOKEN": "sesame"}})
	if all := fmt.Sprintf("%s", s.stored); strings.Contains(all, "sesame") || !strings.Contains(all, "notes") {
		t.Errorf("the store has %s", all)
	}
}
