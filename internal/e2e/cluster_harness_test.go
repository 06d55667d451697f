//go:build linux

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// rack is a folder and the ferro processes that a test runs in it.
type rack struct {
	t   *testing.T
	dir string
	env []string
	url string // of its master, once there is one
}

// Tests have little data, and most would otherwise never fetch a block from another executor.
const (
	alwaysFetched = "ferro.shuffle.maxInlineSize 0"
	smallInlined  = "ferro.shuffle.maxInlineSize 8k"
)

// newRack fails the test if, at its end, any process or temporary file of the rack is left.
func newRack(t *testing.T, settings ...string) *rack {
	t.Parallel()
	r := &rack{t: t, dir: t.TempDir()}
	settings = append([]string{"spark.ui.enabled false", alwaysFetched}, settings...)
	r.env = slices.Concat(os.Environ(), isolate(t, r.dir, settings...), []string{"FERRO_SECRET=", "RACK=" + r.dir})
	t.Cleanup(func() {
		r.eventually("every process has ended", func() bool { return len(r.processes()) == 0 })
		if left := r.leftovers(); len(left) > 0 {
			t.Errorf("files were left: %v", left)
		}
	})
	return r
}

func (r *rack) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rack) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// processes finds the rack's by the mark that they inherit, and gives each one's parent.
func (r *rack) processes() map[int]int {
	parents := map[int]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		environment, _ := os.ReadFile(path + "/environ") // a process may end at any moment
		status, _ := os.ReadFile(path + "/status")
		if _, after, ok := strings.Cut(string(status), "PPid:"); ok &&
			bytes.Contains(environment, []byte("RACK="+r.dir+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(path))
			parents[pid], _ = strconv.Atoi(strings.Fields(after)[0])
		}
	}
	return parents
}

func (r *rack) leftovers() (paths []string) {
	_ = filepath.WalkDir(r.dir, func(path string, _ fs.DirEntry, _ error) error {
		if name := strings.TrimPrefix(filepath.Base(path), "."); strings.HasPrefix(name, "ferro-") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// running is a process that the test has started.
type running struct {
	*rack
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr output
	done           chan struct{}
}

// start runs a command, whose first word is usually ferro, in the folder dir.
func (r *rack) start(dir string, words ...string) *running {
	r.t.Helper()
	p := &running{rack: r, cmd: exec.Command(words[0], words[1:]...), done: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = dir, r.env, &p.stdout, &p.stderr
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	r.check(err)
	r.check(p.cmd.Start())
	go func() {
		defer close(p.done)
		_ = p.cmd.Wait() // tests look at the status
	}()
	r.t.Cleanup(func() {
		p.signal(syscall.SIGCONT)
		p.signal(syscall.SIGTERM)
		<-p.done
		if log := p.stderr.String(); r.t.Failed() || strings.Contains(log, "DATA RACE") {
			r.t.Errorf("%v said:\n%s", words, log[max(len(log)-4000, 0):])
		}
	})
	return p
}

func (r *rack) ferro(args ...string) *running {
	return r.start(r.dir, append([]string{"ferro"}, args...)...)
}

func (p *running) signal(signal syscall.Signal) { _ = p.cmd.Process.Signal(signal) } // it may have ended

func (p *running) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// await waits until the process has printed text on either stream.
func (p *running) await(text string) {
	p.t.Helper()
	p.eventually(fmt.Sprintf("%q is printed", text), func() bool {
		ended := p.ended()
		printed := strings.Contains(p.stdout.String(), text) || strings.Contains(p.stderr.String(), text)
		if ended && !printed {
			p.t.Fatalf("%v ended without printing %q:\n%s", p.cmd.Args, text, &p.stdout)
		}
		return printed
	})
}

func (p *running) say(line string) {
	_, err := fmt.Fprintln(p.stdin, line)
	p.check(err)
}

// finish waits for the process to exit with a status, and returns its standard output.
func (p *running) finish(status int) string {
	p.t.Helper()
	p.stdin.Close()
	p.eventually(fmt.Sprint(p.cmd.Args, " ends"), p.ended)
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Errorf("%v exited with %d, want %d", p.cmd.Args, got, status)
	}
	return p.stdout.String()
}

// fails demands status 1 and each of the texts on standard error.
func (p *running) fails(texts ...string) {
	p.t.Helper()
	p.finish(exitFailed)
	for _, text := range texts {
		if !strings.Contains(p.stderr.String(), text) {
			p.t.Errorf("%v did not say %q", p.cmd.Args, text)
		}
	}
}

func (p *running) prints(want string) {
	p.t.Helper()
	if got := p.finish(0); got != want {
		p.t.Errorf("%v printed:\n%s\nwant:\n%s", p.cmd.Args, got, want)
	}
}

// children lists a worker's executors.
func (p *running) children() (pids []int) {
	for pid, parent := range p.processes() {
		if parent == p.cmd.Process.Pid {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return pids
}

func (r *rack) master(args ...string) *running {
	return r.adoptMaster(r.ferro(append([]string{"master", "--port", "0"}, args...)...))
}

func (r *rack) adoptMaster(p *running) *running {
	r.eventually("the master prints its URL", func() bool {
		return p.ended() || strings.HasSuffix(p.stdout.String(), "\n")
	})
	r.url = strings.TrimSpace(p.stdout.String())
	return p
}

func (r *rack) workerArgs(args ...string) []string {
	return slices.Concat([]string{"ferro", "worker", "--cores", "1", "--memory", "1g", "--work-dir",
		filepath.Join(r.dir, "work")}, args, []string{r.url})
}

// worker returns once the worker has registered. It has one core.
func (r *rack) worker(args ...string) *running {
	p := r.start(r.dir, r.workerArgs(args...)...)
	p.await("registered with")
	return p
}

const smallJob = "sc.Range(0, 9).Count()"

// count runs smallJob against the rack's master.
func (r *rack) count(args ...string) *running {
	return r.ferro(slices.Concat([]string{"--master", r.url}, args, []string{"-e", smallJob})...)
}
