package e2e

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

var update = flag.Bool("update", false, "rewrite the expected output of the scripts in testdata/shell")

func TestCommandLine(t *testing.T) {
	// Under nohup, children would inherit an ignored SIGHUP. One that is caught here is the default there.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/shell", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, isolate(t, env.WorkDir, "spark.master local[2]")...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "signalled": signalled, "tidy": tidy},
	})
}

// exits STATUS PROGRAM [ARG...] is exec that demands an exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	expectStatus(ts, args[0], ts.Exec(args[1], args[2:]...))
}

// signalled SIGNAL STATUS ARG... runs ferro, and signals it once it has printed a line.
// For SIGPIPE it closes the pipe instead.
func signalled(ts *testscript.TestScript, _ bool, args []string) {
	ferro := exec.Command("ferro", args[2:]...)
	ferro.Dir, ferro.Stderr = ts.MkAbs("."), ts.Stderr()
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "FERRO_CONF_DIR", "GORACE", "GOCACHE"} {
		ferro.Env = append(ferro.Env, name+"="+ts.Getenv(name))
	}
	pipe, err := ferro.StdoutPipe()
	ts.Check(err)
	ts.Check(ferro.Start())
	stdout := bufio.NewReader(pipe)
	line, _ := stdout.ReadString('\n')
	fmt.Fprint(ts.Stdout(), line)
	if args[0] == "SIGPIPE" {
		ts.Check(pipe.Close())
	} else {
		ts.Check(ferro.Process.Signal(unix.SignalNum(args[0])))
		_, _ = io.Copy(ts.Stdout(), stdout)
	}
	expectStatus(ts, args[1], ferro.Wait())
}

func expectStatus(ts *testscript.TestScript, want string, err error) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != want {
		ts.Fatalf("exit status %d, want %s", got, want)
	}
}

// tidy DIR demands that a folder is empty.
func tidy(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	if len(entries) > 0 {
		ts.Fatalf("%s was left in %s", entries[0].Name(), args[0])
	}
}
