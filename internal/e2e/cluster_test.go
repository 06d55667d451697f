//go:build linux

package e2e

import (
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const localCluster = "local-cluster[2,1,1024]"

// runCases runs each script of a folder beside its data, and compares what it prints with its .want file.
func (r *rack) runCases(pattern string, flags ...string) {
	scripts, err := filepath.Glob(pattern)
	if len(scripts) == 0 {
		r.t.Fatalf("no script matches %s: %v", pattern, err)
	}
	for _, script := range scripts {
		want, err := os.ReadFile(strings.TrimSuffix(script, ".ferro") + ".want")
		r.check(err)
		r.start(filepath.Dir(script),
			append(append([]string{"ferro", "run"}, flags...), filepath.Base(script))...).prints(string(want))
	}
}

func TestConformanceOnLocalClusterWithoutGo(t *testing.T) {
	skipIfShort(t, "it runs every conformance case on a cluster")
	newRack(t, withoutGo, smallInlined).runCases("testdata/conformance/*.ferro", "--master", localCluster)
}

func TestConformanceOnTwoWorkers(t *testing.T) {
	skipIfShort(t, "it runs every conformance case on a cluster")
	r := newRack(t, "spark.authenticate.secret sesame", "spark.network.crypto.enabled true")
	r.master()
	r.worker()
	r.worker()
	r.runCases("testdata/conformance/*.ferro", "--master", r.url)
}

func TestUsersCodeAndLargeValuesCrossProcesses(t *testing.T) {
	skipIfShort(t, "it compiles")
	newRack(t, "ferro.tier interpreted").runCases("testdata/cluster/*.ferro", "--master", localCluster)
}

// withCompiler returns the flags of a driver that has Go, in a rack that is withoutGo.
func (r *rack) withCompiler() []string {
	path, err := exec.LookPath("go")
	r.check(err)
	return []string{"--master", r.url, "-c", "ferro.go.path=" + path}
}

func TestWorkersWithoutGoRunTheDriversPlugins(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t, withoutGo)
	r.master()
	r.worker()
	r.worker()
	flags := r.withCompiler()
	r.runCases("testdata/cluster/types.ferro", flags...)
	// A task that lasts is moved from the interpreter to a plugin.
	// Only a plugin can be mapped from the executor's scratch folder.
	r.ferro(append(flags, "-e", `sc.Range(0, 1<<40, 1).Filter(x => {
		if x%1024 != 0 { return false }
		maps, _ := os.ReadFile("/proc/self/maps")
		return bytes.Contains(maps, []byte("ferro-scratch"))
	}).Map(x => "compiled").First()`)...).prints("compiled\n")
}

func TestAStallSaysWhy(t *testing.T) {
	r := newRack(t, "ferro.scheduler.resourceTimeout 1s")
	r.master()
	r.count().fails("no executor came in 1s", "the master has no workers")
	r.worker()
	r.count("--executor-memory", "3g").fails("each executor needs 3.0 GiB", "the largest worker has 1024.0 MiB")

	holder := r.ferro("--master",
		r.url, "--name", "lunch", "-c", "ferro.scheduler.resourceTimeout=0", "-c", "ferro.scheduler.yieldAfter=0")
	holder.say(smallJob)
	holder.await("= 9")
	waiter := r.count("-c", "ferro.scheduler.resourceTimeout=0", "-c", "spark.starvation.timeout=100ms")
	waiter.await(`"lunch" of `)
	waiter.await("idle for ")
	holder.signal(syscall.SIGKILL)
	waiter.prints("9\n")
}

func TestExecutorsThatDieAtStartGiveTheirLastError(t *testing.T) {
	r := newRack(t, "spark.deploy.maxExecutorRetries 3")
	r.check(os.WriteFile(filepath.Join(r.dir, "broken"), []byte("echo no room at the inn >&2; exit 3\n"), 0o600))
	r.master()
	r.worker("-c", "ferro.worker.executorCommand=sh broken")
	r.count().fails("3 executors died at start", "exited with code 3: no room at the inn")
}

func TestACrashInATaskIsReportedWithItsCause(t *testing.T) {
	r := newRack(t, "spark.task.maxFailures 2")
	r.ferro("--master", localCluster, "-e", `sc.Range(0, 1, 1).Foreach(x => {
		self, _ := os.FindProcess(os.Getpid())
		self.Kill()
		time.Sleep(time.Minute)
	})`).fails("after 2 attempts", "ended by SIGKILL")
}

func TestAFailedConnectionSaysWhy(t *testing.T) {
	r := newRack(t)
	connect := func(address string, args ...string) *running {
		return r.ferro(append([]string{"--master", "spark://" + address, "-e", "1"}, args...)...)
	}
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	r.check(err)
	closed.Close()
	connect(closed.Addr().String()).fails("connection refused", "is `ferro master` running?")
	web := httptest.NewServer(nil)
	defer web.Close()
	connect(web.Listener.Addr().String()).fails("wrong service")

	r.master("-c", "spark.authenticate.secret=sesame")
	address := strings.TrimPrefix(r.url, "spark://")
	connect(address).fails("needs the cluster's secret")
	connect(address, "-c", "spark.authenticate.secret=barley").fails("wrong secret")
	r.start(r.dir, r.workerArgs("-c", "spark.authenticate.secret=barley")...).fails("wrong secret")
	connect(closed.Addr().String()+","+address, "-c", "spark.authenticate.secret=sesame").prints("1\n")
}

func TestAJobOutlivesItsMaster(t *testing.T) {
	r := newRack(t)
	master := r.master()
	r.worker()
	shell := r.ferro("--master", r.url)
	shell.say(`sc.Range(0, 4, 4).Map(x => {
		fmt.Println("at the gate")
		for _, err := os.Stat("` + r.dir + `/gate"); err != nil; _, err = os.Stat("` + r.dir + `/gate") { time.Sleep(1e6) }
		return KV(x%2, x)
	}).ReduceByKey((a, b) => a + b).Values().Sum()`)
	shell.await("at the gate")
	master.signal(syscall.SIGKILL)
	shell.await("lost the master")
	r.check(os.WriteFile(filepath.Join(r.dir, "gate"), nil, 0o600))
	shell.await("int = 6")

	// A new master at the same address gets the worker and the driver back.
	_, port, _ := net.SplitHostPort(strings.TrimPrefix(r.url, "spark://"))
	r.master("--port", port).await("launching executor")
	shell.await("was lost")
	shell.say("sc.Range(0, 77).Count()")
	shell.await("int = 77")
	shell.finish(0)
}

func TestPoolsShareAClusterAndGroupsAreCancelled(t *testing.T) {
	r := newRack(t, "spark.scheduler.mode FAIR")
	r.ferro("--master", localCluster, "-e",
		`long := sc.Range(0, 100000, 100000).InGroup("long").ForeachAsync(x => time.Sleep(10*time.Millisecond))
		fmt.Println(sc.Range(0, 4, 4).Count(), long.Done())
		sc.CancelJobGroup("long")
		fmt.Println(Try(() => long.Get()) != nil)`).prints("4 false\ntrue\n")
}
