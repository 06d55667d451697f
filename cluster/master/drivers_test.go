package master

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
)

const (
	client   Peer = 1000
	driverID      = "driver-1"
	bundle        = "code and settings"

	running  = protocol.AttemptState_ATTEMPT_RUNNING
	finished = protocol.AttemptState_ATTEMPT_FINISHED
)

// withDriver returns a leader whose driver runs on worker "1". Worker "2" keeps a copy of its bundle.
func withDriver(t *testing.T, supervise bool) *desk {
	d := newDesk()
	d.Recover(1, d.storedState(t))
	d.addWorker(2, 2*gib)
	d.addWorker(2, 2*gib)
	for range 2 { // A client may send its job twice.
		d.tell(client, &protocol.Message{Payload: []byte(bundle), Body: &protocol.Message_SubmitDriver{
			SubmitDriver: &protocol.Submission{Id: driverID, Supervise: supervise, Memory: gib},
		}})
	}
	d.reportAttempt(1, attemptIn(running))
	d.expectDriver(t, Running, "launch 1 on 1")
	return d
}

func attemptIn(state protocol.AttemptState) *protocol.DriverAttempt {
	return &protocol.DriverAttempt{
		Submission: &protocol.Submission{Id: driverID, Supervise: true}, Number: 1, State: state,
	}
}

func (d *desk) reportAttempt(from Peer, attempt *protocol.DriverAttempt) {
	d.tell(from, &protocol.Message{Body: &protocol.Message_DriverUpdate{DriverUpdate: attempt}})
}

// keeperReturns registers a worker that has the bundle, on a connection whose number is ten more than its id.
func (d *desk) keeperReturns(id Peer, attempts ...*protocol.DriverAttempt) {
	d.tell(id+10, &protocol.Message{Body: &protocol.Message_RegisterWorker{RegisterWorker: &protocol.RegisterWorker{
		Id: fmt.Sprint(id), Cores: 2, Memory: 2 * gib, Drivers: attempts, Bundles: []string{driverID},
	}}})
	d.tell(id+10, &protocol.Message{Payload: []byte(bundle), Body: &protocol.Message_KeepBundle{KeepBundle: driverID}})
}

// expectDriver checks the driver's state, and the orders about it since the last check.
func (d *desk) expectDriver(t *testing.T, state string, orders ...string) {
	t.Helper()
	d.wait(0)
	var got []string
	for _, e := range d.sent {
		if launch := e.Message.GetLaunchDriver(); launch != nil {
			got = append(got, fmt.Sprintf("launch %d on %d", launch.Number, e.To))
		} else if stop := e.Message.GetStopDriver(); stop != nil {
			got = append(got, fmt.Sprintf("stop %d on %d", stop.Number, e.To))
		}
	}
	d.sent = nil
	if info := d.State().Drivers[0]; info.State != state || !slices.Equal(got, orders) {
		t.Errorf("it is %s (%s) after %q, want %s after %q", info.State, info.Reason, got, state, orders)
	}
}

func TestOnlyASupervisedDriverThatWasLostStartsAgain(t *testing.T) {
	d := withDriver(t, true)
	d.Disconnected(1, "it fell silent")
	d.expectDriver(t, Submitted, "launch 2 on 2")
	d.keeperReturns(1, attemptIn(running))
	d.expectDriver(t, Submitted, "stop 1 on 11")

	d = withDriver(t, false)
	d.Disconnected(1, "it fell silent")
	d.expectDriver(t, Failed)

	d = withDriver(t, true)
	d.reportAttempt(1, attemptIn(protocol.AttemptState_ATTEMPT_FAILED))
	d.expectDriver(t, Failed)
}

func TestAnAttemptThatWasGivenUpGetsNoExecutors(t *testing.T) {
	d := withDriver(t, true)
	d.addApp(&protocol.Application{Name: "first", DriverId: driverID + "/1"})
	d.Disconnected(1, "it fell silent")
	d.wait(0)
	d.addApp(&protocol.Application{Name: "first again", DriverId: driverID + "/1"})
	d.addApp(&protocol.Application{Name: "second", DriverId: driverID + "/2"})
	state := d.State()
	if len(state.Active) != 1 || state.Active[0].Name != "second" || state.Drivers[0].AppID != state.Active[0].ID {
		t.Errorf("got %+v", state)
	}
}

func TestAKilledDriverHoldsItsMemoryUntilItHasGone(t *testing.T) {
	d := withDriver(t, true)
	d.KillDriver(driverID)
	d.expectDriver(t, Killed, "stop 1 on 1")
	held := d.State().Workers[0].MemoryUsed
	d.reportAttempt(1, attemptIn(protocol.AttemptState_ATTEMPT_LOST))
	d.expectDriver(t, Killed)
	if left := d.State().Workers[0].MemoryUsed; held != gib || left != 0 {
		t.Errorf("it held %d bytes, and then %d", held, left)
	}
}

func TestANewLeaderCarriesOnWithDrivers(t *testing.T) {
	next := func() *desk { return succession{desk: withDriver(t, true)}.again(t).desk }
	d := next()
	if stored := fmt.Sprintf("%s", d.stored); strings.Contains(stored, bundle) {
		t.Errorf("the bundle was stored: %s", stored)
	}
	d.keeperReturns(1, attemptIn(running))
	d.expectDriver(t, Running)

	d = next() // It ended while there was no leader.
	d.keeperReturns(1, attemptIn(finished))
	d.expectDriver(t, Finished)

	d = next()
	d.KillDriver(driverID)
	d.keeperReturns(1, attemptIn(running))
	d.expectDriver(t, Killed, "stop 1 on 11")

	d = next() // Its worker was lost with the leader.
	d.keeperReturns(2)
	d.expectDriver(t, Running)
	d.wait(time.Hour)
	d.expectDriver(t, Submitted, "launch 2 on 12")

	d = next() // So was the other copy of its bundle.
	d.wait(time.Hour)
	d.expectDriver(t, Failed)

	d = newDesk() // It has no store.
	d.keeperReturns(1, attemptIn(running))
	d.expectDriver(t, Running)
}

func TestAnApplicationEndsAsItsDriverExits(t *testing.T) {
	for code, want := range []string{Finished, Failed} {
		d := newDesk()
		d.tell(d.addApp(&protocol.Application{}),
			&protocol.Message{Body: &protocol.Message_ApplicationEnded{ApplicationEnded: int32(code)}})
		if got := d.State().Completed[0].State; got != want {
			t.Errorf("after code %d it is %s", code, got)
		}
	}
}

func TestADefaultExecutorsMemoryFollowsItsCores(t *testing.T) {
	for _, c := range []struct {
		workerMemory  int64
		executorCores int32
		want          []int64
	}{
		{60 * gib, 0, []int64{4 * gib}}, {2 * gib, 0, []int64{2 * gib}},
		{3 * gib, 2, []int64{gib * 3 / 2, gib * 3 / 2}}, {2 * gib, 1, []int64{gib, gib}},
	} {
		d := newDesk()
		d.addWorker(4, c.workerMemory)
		d.addApp(&protocol.Application{MemoryPerCore: gib, ExecutorCores: c.executorCores})
		var got []int64
		for _, launch := range d.launches {
			got = append(got, launch.Message.GetLaunchExecutor().Application.ExecutorMemory)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestMoreMemoryThanAnyWorkerHasIsRefusedAtOnce(t *testing.T) {
	d := newDesk()
	d.addWorker(4, 2*gib)
	d.addApp(&protocol.Application{ExecutorMemory: 3 * gib})
	if ended := d.State().Completed; len(ended) != 1 || !strings.Contains(ended[0].Reason, "largest worker has 2.0 GiB") {
		t.Errorf("got %+v", ended)
	}
}
