package master

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ferro/ferro/cluster/protocol"
)

func demandMessage(executors int32) *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_Demand{Demand: &protocol.Demand{Executors: executors}}}
}

func busyMessage(busy bool) *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_Activity{Activity: &protocol.Activity{Busy: busy}}}
}

func drainingMessage() *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_WorkerDraining{WorkerDraining: &protocol.WorkerDraining{}}}
}

func keyOf(launch Envelope) *protocol.ExecutorKey { return launch.Message.GetLaunchExecutor().Key }

func TestDemandLimitsTheNumberOfExecutors(t *testing.T) {
	for executorCores, want := range map[int32]string{0: "[] [4] [4 4] []", 2: "[] [2] [2 2] [2 2 2]"} {
		d := newDesk()
		for range 3 {
			d.addWorker(4, 4*gib)
		}
		app := d.addApp(&protocol.Application{ExecutorCores: executorCores, Demand: &protocol.Demand{}})
		var got []string
		for _, demand := range []int32{0, 1, 3, -1} {
			d.tell(app, demandMessage(demand))
			_, cores := d.take()
			got = append(got, fmt.Sprint(cores))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("with executors of %d cores: got %v, want %s", executorCores, got, want)
		}
	}
}

func TestWhatIsGivenUpGoesToWhoeverWaits(t *testing.T) {
	d := newDesk()
	d.addWorker(2, 2*gib)
	d.addWorker(2, 2*gib)
	holder := d.addApp(&protocol.Application{})
	held, _ := d.take()
	contended := func(when string, want bool) {
		t.Helper()
		if d.contended[holder] != want {
			t.Errorf("%s, contention is %v", when, !want)
		}
	}
	d.addApp(&protocol.Application{ExecutorMemory: 3 * gib})
	d.addApp(&protocol.Application{Demand: &protocol.Demand{}})
	contended("while the others cannot use its workers, or want nothing", false)
	waiter := d.addApp(&protocol.Application{})
	contended("while another has no executor", true)

	d.tell(holder, demandMessage(1))
	d.tell(holder, killMessage(keyOf(held[0]), "idle"))
	d.tell(holder, demandMessage(-1))
	d.tell(holder, busyMessage(true))
	d.exit(held[0], "")
	passed, _ := d.take()
	if len(passed) != 1 || keyOf(passed[0]).AppId != d.apps[waiter].id || d.apps[holder].startFailures > 0 {
		t.Fatalf("launched %v, after %d failures", passed, d.apps[holder].startFailures)
	}
	contended("while the other is idle and has an executor", false)
	d.tell(waiter, busyMessage(true))
	contended("while the other runs jobs", true)

	d.Disconnected(waiter, "")
	d.exit(passed[0], "")
	contended("once the other has ended", false)
	if back, _ := d.take(); len(back) != 1 || keyOf(back[0]).AppId != d.apps[holder].id {
		t.Errorf("launched %v", back)
	}
}

func TestADrainingWorkersExecutorsAreReplacedAtOnce(t *testing.T) {
	d := newDesk("spark.deploy.maxExecutorRetries=1")
	d.addWorker(2, gib)
	d.addWorker(2, gib)
	d.addApp(&protocol.Application{MaxCores: 2, Demand: &protocol.Demand{Executors: 1}})
	first, _ := d.take()
	d.tell(first[0].To, drainingMessage())
	second, cores := d.take()
	if fmt.Sprint(cores) != "[2]" || second[0].To == first[0].To || d.State().Workers[1].State != Decommissioned {
		t.Fatalf("launched %v on %+v", second, d.State().Workers)
	}
	d.tell(second[0].To, drainingMessage())
	d.exit(first[0], "")
	d.exit(second[0], "")
	if active := d.State().Active; len(d.launches) > 0 || len(active) != 1 ||
		!strings.Contains(active[0].Reason, "every worker is draining") {
		t.Errorf("launched %v for %+v", d.launches, active)
	}
}
