//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var failovers = flag.Int("failovers", 3, "how many times the failover test takes the leader away")

// unhurried keeps a busy machine from being taken for a fault.
const unhurried = "ferro.network.connectTimeout 10s"

// workload is a driver that runs jobs all the time on two of the four cores of two workers.
type workload struct {
	*running
	workers   []*running
	executors []int
}

func (r *rack) workload() *workload {
	w := &workload{}
	for range 2 {
		w.workers = append(w.workers, r.worker("--cores", "2", "--memory", "8g"))
	}
	script, err := filepath.Abs("testdata/cluster/failover.script")
	r.check(err)
	w.running = r.ferro("run", "--master", r.url, "--total-executor-cores", "2", script)
	r.eventually("it has its executors", func() bool { w.executors = w.allExecutors(); return len(w.executors) == 2 })
	w.runsAJob("at the start")
	return w
}

func (w *workload) allExecutors() []int {
	return slices.Concat(w.workers[0].children(), w.workers[1].children())
}

func (w *workload) runsAJob(when string) {
	w.t.Helper()
	w.say(when)
	w.await("ran " + when + "\n")
}

// end demands that it still has the executors that it began with, and that no worker was ever offered more than it has
// room for.
func (w *workload) end() {
	w.t.Helper()
	w.eventually("the other executors have ended", func() bool { return len(w.allExecutors()) <= len(w.executors) })
	if now := w.allExecutors(); !slices.Equal(now, w.executors) {
		w.t.Errorf("the executors were %v, and are %v", w.executors, now)
	}
	printed := strings.Split(strings.TrimSpace(w.finish(0)), "\n")
	w.t.Log(printed[len(printed)-1])
	for _, worker := range w.workers {
		if strings.Contains(worker.stderr.String(), "refused executor") {
			w.t.Error("cores were granted twice")
		}
	}
}

func TestLeadersAreKilledFrozenAndCutOff(t *testing.T) {
	r := newRack(t, unhurried)
	r.etcd("unix")
	masters := r.etcdMasters()
	load := r.workload()
	var slowest time.Duration
	for round := range *failovers {
		old := r.leader(masters...)
		shells := []*running{r.count()}
		time.Sleep(rand.N(200 * time.Millisecond))
		began, mend := time.Now(), func() {}
		switch round % 3 {
		case 0:
			old.restart()
		case 1:
			old.signal(syscall.SIGSTOP)
			mend = func() { old.signal(syscall.SIGCONT) }
		case 2:
			mend = old.cut()
		}
		connecting := r.ferro("--master", "local")
		connecting.say(":connect " + r.url + "\n" + smallJob)
		connecting.stdin.Close()
		shells = append(shells, r.count(), connecting)
		load.runsAJob(fmt.Sprint("during ", round))
		for _, shell := range shells {
			if got := shell.finish(0); !strings.HasSuffix(got, "9\n") || strings.Contains(shell.stderr.String(), "error") {
				t.Fatalf("round %d: %v printed %q", round, shell.cmd.Args, got)
			}
		}
		slowest = max(slowest, time.Since(began))
		mend()
		next := r.leader(masters...) // the others elected one for those shells, so the old one must have stood down
		load.runsAJob(fmt.Sprint("after ", round))
		for _, w := range next.status().Workers {
			if w.CoresUsed > w.Cores {
				t.Fatalf("round %d: a worker has %+v", round, w)
			}
		}
	}
	load.end()
	t.Logf("new shells had their answers within %v of a fault", slowest)
}

func TestJobsRunOnWithoutEtcd(t *testing.T) {
	r := newRack(t, unhurried)
	etcd := r.etcd("unix")
	masters := r.etcdMasters()
	load := r.workload()
	leader := r.leader(masters...)
	etcd.signal(syscall.SIGKILL)
	leader.await("standing down")
	load.await("lost the master")
	load.runsAJob("without etcd")
	patient := r.count("-c", "ferro.network.connectTimeout=1s")
	r.count("-c", "ferro.network.connectTimeout=1s", "-c", "ferro.deploy.leaderTimeout=0").fails("no master led",
		"is a standby")
	patient.await("waiting for a master to lead")
	load.runsAJob("still without etcd")
	r.etcd("unix")
	patient.prints("9\n")
	load.await("registered again")
	load.end()
}

func TestARestartedMasterRecoversFromItsFolder(t *testing.T) {
	r := newRack(t, unhurried, "spark.deploy.recoveryMode FILESYSTEM", "spark.deploy.recoveryDirectory state")
	master := r.candidate()
	r.url = "spark://127.0.0.1:" + master.port
	load := r.workload()
	before := master.status()

	load.signal(syscall.SIGSTOP)
	master.restart()
	r.eventually("the workers are back", func() bool {
		now := master.status()
		return now.Status == "RECOVERING" && now.Workers[0].State == "ALIVE" && now.Workers[1].State == "ALIVE"
	})
	r.count().prints("9\n")
	load.signal(syscall.SIGCONT)
	r.eventually("it has recovered", func() bool { return master.status().Status == "ALIVE" })
	if after := master.status(); after.ActiveApps[0] != before.ActiveApps[0] {
		t.Errorf("the application was %v, and is %v", before.ActiveApps, after.ActiveApps)
	}
	load.runsAJob("after the restart")
	load.end()
}

func TestDemandAndADrainThatBeginWithNoMasterAreHeardByTheNext(t *testing.T) {
	r := newRack(t, unhurried, "spark.deploy.recoveryMode FILESYSTEM", "spark.deploy.recoveryDirectory state",
		"spark.dynamicAllocation.enabled true", "spark.dynamicAllocation.maxExecutors 1")
	master := r.candidate()
	r.url = "spark://127.0.0.1:" + master.port
	workers := []*running{r.worker(), r.worker(), r.worker()}
	shell := r.shell(0)
	shell.sayShuffle()
	shell.answers("1", "1")

	master.signal(syscall.SIGKILL)
	shell.await("lost the master")
	shell.say("job := dealt.CountAsync()")
	master.restart()
	shell.answers("job.Get()", "600000")

	busy := workers[slices.IndexFunc(workers, func(w *running) bool { return len(w.children()) > 0 })]
	master.signal(syscall.SIGKILL)
	shell.awaitTimes("lost the master", 2)
	busy.signal(syscall.SIGTERM)
	busy.await("draining")
	master.restart()
	busy.finish(0)
	shell.answers("dealt.Count()", "600000")
	shell.printed("map task", 6)
	shell.printed("added, with", 2)
	shell.finish(0)
}

func TestAMasterThatCannotRecoverSaysWhy(t *testing.T) {
	r := newRack(t)
	r.check(os.Mkdir(filepath.Join(r.dir, "state"), 0o700))
	r.check(os.WriteFile(filepath.Join(r.dir, "state", "master.json"), []byte(`{"version": 99}`), 0o600))
	const mode, etcd = "spark.deploy.recoveryMode=", "spark.deploy.recoveryMode=ETCD ferro.deploy.etcd.endpoints="
	for settings, want := range map[string]string{
		mode + "ZOOKEEPER":  "ETCD, which takes the place of",
		mode + "ectd":       "NONE, FILESYSTEM or ETCD",
		mode + "etcd":       "needs ferro.deploy.etcd.endpoints",
		mode + "FILESYSTEM": "needs spark.deploy.recoveryDirectory",
		mode + "FILESYSTEM spark.deploy.recoveryDirectory=state": "has version 99",
		etcd + "127.0.0.1":                                             "usual port is 2379",
		etcd + "127.0.0.1:0,https://127.0.0.1:0":                       "on every address or on none",
		etcd + "127.0.0.1:0 ferro.deploy.etcd.user=ada":                "ferro.deploy.etcd.passwordFile go together",
		etcd + "http://127.0.0.1:0 ferro.deploy.etcd.trustStore=a.pem": "would not be used",
		etcd + "127.0.0.1:0 ferro.deploy.etcd.trustStore=a.pem":        "a.pem: no such file",
	} {
		args := []string{"master", "--port", "0"}
		for setting := range strings.FieldsSeq(settings) {
			args = append(args, "-c", setting)
		}
		master := r.ferro(args...)
		master.await(want)
		if r.eventually("it ends", master.ended); master.cmd.ProcessState.Success() {
			t.Errorf("%s: it succeeded", settings)
		}
	}
}
