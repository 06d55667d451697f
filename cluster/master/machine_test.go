package master

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/recovery"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

const gib = 1 << 30

var silence = event.NewLogger(io.Discard, event.Off)

func settingsOf(pairs ...string) *conf.Conf {
	c := conf.New()
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		if err := c.Set(key, value); err != nil {
			panic(err)
		}
	}
	return c
}

// desk plays a master's peers by hand.
type desk struct {
	*Machine
	peers     Peer
	launches  []Envelope // not yet taken
	contended map[Peer]bool
	sent      []Envelope
	stored    recovery.Records
}

func newDesk(settings ...string) *desk {
	d := &desk{
		Machine: NewMachine(settingsOf(settings...), silence), contended: map[Peer]bool{}, stored: recovery.Records{},
	}
	d.SetTime(time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC))
	return d
}

func (d *desk) tell(from Peer, message *protocol.Message) Peer {
	d.Receive(from, message)
	d.wait(0)
	return from
}

func (d *desk) wait(time time.Duration) {
	d.SetTime(d.now.Add(time))
	outbox, _ := d.Schedule()
	d.stored.Apply(d.TakeChanges())
	d.sent = append(d.sent, outbox...)
	for _, e := range outbox {
		if e.Message.GetLaunchExecutor() != nil {
			d.launches = append(d.launches, e)
		} else if contention := e.Message.GetContention(); contention != nil {
			d.contended[e.To] = contention.OthersWaiting
		}
	}
}

func (d *desk) addWorker(cores int32, memory int64) {
	d.peers++
	d.tell(d.peers, &protocol.Message{Body: &protocol.Message_RegisterWorker{
		RegisterWorker: &protocol.RegisterWorker{Id: fmt.Sprint(d.peers), Host: "rack", Cores: cores, Memory: memory},
	}})
}

func (d *desk) addApp(app *protocol.Application) Peer {
	d.peers++
	app.ExecutorMemory = max(app.ExecutorMemory, gib)
	return d.tell(d.peers, &protocol.Message{Body: &protocol.Message_RegisterApplication{RegisterApplication: app}})
}

func (d *desk) take() (launches []Envelope, cores []int32) {
	launches, d.launches = d.launches, nil
	for _, launch := range launches {
		cores = append(cores, launch.Message.GetLaunchExecutor().Cores)
	}
	return launches, cores
}

func (d *desk) exit(launch Envelope, reason string) {
	d.tell(launch.To, updateMessage(launch.Message.GetLaunchExecutor().Key, protocol.ExecutorState_EXITED, reason))
}

func updateMessage(key *protocol.ExecutorKey, state protocol.ExecutorState, reason string) *protocol.Message {
	return &protocol.Message{
		Body: &protocol.Message_ExecutorUpdate{
			ExecutorUpdate: &protocol.ExecutorUpdate{Key: key, State: state, Reason: reason},
		},
	}
}

func reachedMessage(key *protocol.ExecutorKey) *protocol.Message {
	return &protocol.Message{Body: &protocol.Message_ExecutorRegistered{ExecutorRegistered: key}}
}

func TestThreeWorkersOfEightCoresAreDividedAsBySpark(t *testing.T) {
	for _, c := range []struct {
		setting string
		app     *protocol.Application
		want    string
	}{
		{"spark.deploy.spreadOutApps=true", &protocol.Application{}, "[8 8 8]"},
		{"spark.deploy.spreadOutApps=true", &protocol.Application{MaxCores: 10}, "[4 3 3]"},
		{"spark.deploy.spreadOutApps=true", &protocol.Application{MaxCores: 10, ExecutorCores: 4}, "[4 4]"},
		{"spark.deploy.spreadOutApps=false", &protocol.Application{MaxCores: 10}, "[8 2]"},
		{"spark.deploy.defaultCores=2", &protocol.Application{}, "[1 1]"},
		{"spark.deploy.spreadOutApps=true",
			&protocol.Application{ExecutorCores: 2, ExecutorMemory: 3 * gib}, "[2 2 2 2 2 2]"},
	} {
		d := newDesk(c.setting)
		for range 3 {
			d.addWorker(8, 8*gib)
		}
		d.addApp(c.app)
		if _, cores := d.take(); fmt.Sprint(cores) != c.want {
			t.Errorf("%s, %v: got %v, want %s", c.setting, c.app, cores, c.want)
		}
	}
}

func TestCoresPassOnOnlyOnceTheirExecutorHasExited(t *testing.T) {
	d := newDesk()
	d.addWorker(4, 4*gib)
	d.addApp(&protocol.Application{})
	held, _ := d.take()
	d.addApp(&protocol.Application{})
	if !d.KillApplication("app-20300102030405-0000") || d.KillApplication("app-20300102030405-0000") {
		t.Error("an application is not killed exactly once")
	}
	if d.wait(time.Hour); len(d.launches) > 0 || d.State().Active[0].State != Waiting {
		t.Errorf("cores were granted twice: %v", d.launches)
	}
	d.exit(held[0], "")
	d.exit(held[0], "")
	state := d.State()
	if len(d.launches) != 1 || state.Active[0].State != Running || state.Completed[0].State != Killed ||
		state.Workers[0].CoresUsed != 4 {
		t.Errorf("got %+v", state)
	}
}

func TestAWaitIsExplained(t *testing.T) {
	d := newDesk()
	explains := func(app *protocol.Application, want string) {
		t.Helper()
		defer d.Disconnected(d.addApp(app), "")
		if active := d.State().Active; !strings.Contains(active[len(active)-1].Reason, want) {
			t.Errorf("got %q, want %q", active[len(active)-1].Reason, want)
		}
	}
	explains(&protocol.Application{}, "no workers")
	d.addWorker(2, 4*gib)
	d.addWorker(4, 3*gib)
	explains(&protocol.Application{Id: "from-another-master", ExecutorMemory: 5 * gib},
		"needs 5.0 GiB (spark.executor.memory), but the largest worker has 4.0 GiB")
	explains(&protocol.Application{ExecutorCores: 5}, "needs 5 cores (spark.executor.cores), but the largest worker has 4")
	explains(&protocol.Application{ExecutorCores: 4, ExecutorMemory: 4 * gib}, "no worker has both")
	explains(&protocol.Application{ExecutorCores: 2, MaxCores: 1}, "only 1 in all (spark.cores.max)")
	holder := d.addApp(&protocol.Application{Name: "notes", User: "ada", Host: "laptop"})
	d.wait(90 * time.Minute)
	explains(&protocol.Application{},
		`(6 of 6 cores in use): app-20300102030405-0005 ("notes" of ada on laptop, idle for 1h30m0s) holds 6 cores`)
	d.tell(holder, busyMessage(true))
	explains(&protocol.Application{}, "running jobs")
}

func TestExecutorsThatDieAtStartAreRetriedEverMoreSlowlyAndThenFailTheApplication(t *testing.T) {
	d := newDesk("spark.deploy.maxExecutorRetries=4")
	d.addWorker(1, gib)
	d.addApp(&protocol.Application{})
	for attempt := range 4 {
		launches, _ := d.take()
		if len(launches) != 1 {
			t.Fatalf("attempt %d has %d launches", attempt, len(launches))
		}
		d.exit(launches[0], "no libc")
		if d.wait(firstBackoff<<attempt - 1); len(d.launches) > 0 {
			t.Fatalf("attempt %d was followed too soon", attempt)
		}
		d.wait(1)
	}
	if got := d.State().Completed; len(got) != 1 || got[0].State != Failed ||
		got[0].Reason != "4 executors died at start, the last on rack: no libc" {
		t.Errorf("got %+v", got)
	}
}
