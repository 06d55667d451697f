//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// laptop writes files, as pairs of a path and its content, in a folder that the workers do not work in.
func (r *rack) laptop(pairs ...string) string {
	dir := filepath.Join(r.dir, "laptop")
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		r.check(os.MkdirAll(filepath.Dir(path), 0o700))
		write(r.t, path, pairs[i+1])
	}
	return dir
}

func (r *rack) submitFrom(dir string, args ...string) *running {
	return r.start(dir, append([]string{"ferro", "submit", "--master", r.url}, args...)...)
}

func (r *rack) submitted(dir string, args ...string) (id string) {
	r.t.Helper()
	if id = strings.TrimSpace(r.submitFrom(dir, args...).finish(0)); id == "" {
		r.t.FailNow()
	}
	return id
}

func (r *rack) ask(args ...string) *running { return r.ferro(append(args, "--master", r.url)...) }

func (r *rack) hasState(id, state string) {
	r.t.Helper()
	if got := r.ask("status", id).finish(0); !strings.HasPrefix(got, state+"\n") {
		r.t.Errorf("the status is not %s:\n%s", state, got)
	}
}

// gatedJob runs a job, waits until the file that is its argument exists, and runs another.
const gatedJob = `fmt.Println("began", sc.AppName(), sc.Range(0, 9).Count())
for {
	if _, err := os.Stat(args[0]); err == nil {
		break
	}
	time.Sleep(20 * time.Millisecond)
}
fmt.Println("ended", sc.Range(0, 5).Count())
`

func TestASubmittedJobTakesItsCodeAndFilesToWorkersThatHaveNoGo(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newRack(t)
	r.master()
	r.worker("-c", "ferro.go.path=none")
	gate := filepath.Join(r.dir, "gate")
	laptop := r.laptop(
		"go.mod", "module example.com/team\ngo 1.24\n",
		"shout/shout.go", "package shout\nfunc Twice[T any](x T) []T { return []T{x, x} }\n",
		"lib/lib.ferro", "func size(s string) int { return len(s) }",
		"setup.ferro", `greeting := "hello"`,
		"data/words.txt", "a\nbcd\n",
		"job.ferro", `import "./lib/lib.ferro"
import "example.com/team/shout"
`+gatedJob+`fmt.Println(greeting, sc.TextFile("data").FlatMap(w => shout.Twice(w)).Map(size).Sum())
fmt.Println(sc.Range(0, 1, 1).Map(x => {
	words, _ := os.ReadFile(FilePath("data") + "/words.txt")
	return len(words)
}).First())`)
	id := r.submitted(laptop, "-I", "setup.ferro", "--files", "data", "job.ferro", gate)
	r.check(os.RemoveAll(laptop))
	r.hasState(id, "RUNNING")
	write(t, gate, "")
	r.ask("logs", "-f", id).prints("began job.ferro 9\nended 5\nhello 8\n6\n")
	r.hasState(id, "FINISHED")
}

func TestASupervisedDriverOutlivesItsWorkerAndItsMaster(t *testing.T) {
	skipIfShort(t, "it waits for timers")
	store := t.TempDir()
	r := newRack(t, withoutGo, unhurried, "spark.authenticate.secret open-sesame")
	recovering := []string{
		"-c", "spark.deploy.recoveryMode=FILESYSTEM", "-c", "spark.deploy.recoveryDirectory=" + store,
		"-c", "spark.deploy.recoveryTimeout=5s",
	}
	leader := r.master(recovering...)
	first := r.worker()
	gate := filepath.Join(r.dir, "gate")
	id := r.submitted(r.laptop("job.ferro", gatedJob), "--supervise", "-c", "spark.my.key=hunter2", "job.ferro", gate)
	r.worker()
	following := r.ask("logs", "-f", id)
	following.await("began")
	stored := read(t, filepath.Join(store, "master.json"))
	for _, private := range []string{"hunter2", "open-sesame", gate, "Println"} {
		if strings.Contains(stored, private) || !strings.Contains(stored, id) {
			t.Errorf("the store has %q, or lacks the driver: %s", private, stored)
		}
	}

	leader.signal(syscall.SIGKILL)
	<-leader.done
	first.signal(syscall.SIGKILL)
	r.master(append(recovering, "--port", r.url[strings.LastIndex(r.url, ":")+1:])...)
	following.await("attempt 2")
	write(t, gate, "")
	if log := following.finish(0); strings.Count(log, "began") != 2 || !strings.HasSuffix(log, "9\nended 5\n") {
		t.Errorf("the two attempts printed:\n%s", log)
	}
	r.hasState(id, "FINISHED")
}

func TestASubmittedDriverIsFollowedAndKilledAcrossAFailover(t *testing.T) {
	r := newRack(t, withoutGo, unhurried)
	r.etcd("unix")
	masters := r.etcdMasters()
	r.worker()
	id := r.submitted(r.laptop("job.ferro", gatedJob), "job.ferro", "/never")
	following := r.ask("logs", "-f", id)
	following.await("began")
	r.leader(masters...).restart()
	r.hasState(id, "RUNNING")
	r.ask("kill", id).finish(0)
	following.await("stopped by a signal")
	following.finish(0)
	r.hasState(id, "KILLED")
}

func TestSubmittedDriversFailAndAreKilled(t *testing.T) {
	r := newRack(t, withoutGo)
	master := r.master()
	r.worker()
	laptop := r.laptop("job.ferro", gatedJob, "bad.ferro", `fmt.Println("no luck"); os.Exit(1)`)
	id := r.submitted(laptop, "--supervise", "bad.ferro")
	r.ask("logs", "-f", id).prints("no luck\n")
	r.hasState(id, "FAILED")
	master.await("is FAILED: its driver exited with code 1")

	id = strings.TrimSpace(r.start(laptop, "ferro", "run", "--master", r.url, "--deploy-mode", "cluster", "--supervise",
		"job.ferro", "/never").finish(0))
	following := r.ask("logs", "-f", id)
	following.await("began")
	r.ask("kill", id).finish(0)
	following.finish(0)
	r.hasState(id, "KILLED")
	r.ask("status", "driver-0").fails("knows no driver driver-0")
}

func TestWhatCannotRunOnTheClusterIsNotSubmitted(t *testing.T) {
	r := newRack(t, withoutGo)
	r.master()
	shared := filepath.Join(r.dir, "shared.txt")
	write(t, shared, "")
	laptop := r.laptop("in.txt", "a", "ok.ferro", "sc.Range(0, 1).Count()", "typo.ferro", "sc.Rnage(0, 1)",
		"reads.ferro", `sc.TextFile("*.txt").Count()`, "saves.ferro", `sc.Range(0, 1).SaveAsTextFile("out")`)
	r.submitFrom(laptop, "typo.ferro").fails("typo.ferro:1", "Rnage")
	r.submitFrom(laptop, "reads.ferro").fails("reads.ferro:1", "*.txt is on this machine")
	r.submitFrom(laptop, "saves.ferro").fails("saves.ferro:1", "out is a relative path")
	r.submitFrom(laptop, "ok.ferro", "--in=in.txt").fails("the argument in.txt is on this machine")
	r.submitFrom(laptop, "--files", "gone", "ok.ferro").fails("--files", "gone")
	r.submitFrom(laptop, "--master", "local", "ok.ferro").finish(exitUsage)
	r.ferro("--master", r.url, "--deploy-mode", "cluster", "-e", "1").finish(exitUsage)

	id := r.submitted(laptop, "ok.ferro", shared)
	r.hasState(id, "SUBMITTED")
	r.check(os.Remove(shared))
	r.worker()
	following := r.ask("logs", "-f", id)
	following.await(shared + " is on the submitter's machine")
	following.finish(0)
	r.hasState(id, "FAILED")
	r.submitFrom(laptop, "--driver-memory", "9g", "ok.ferro").fails("the driver needs 9.0 GiB")
}
