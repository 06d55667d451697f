package shell

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/interp"
)

// TestFlags are those of go test that ferro test has.
type TestFlags struct {
	Run, Skip                string
	Verbose, Short, FailFast bool
}

// Test runs the tests of each file, with a fresh set of names for each, and returns the exit status.
func (sh *Shell) Test(scripts []File, flags TestFlags) (status int) {
	if err := flags.apply(); err != nil {
		return sh.report(err)
	}
	for _, script := range scripts {
		start := time.Now()
		note, passed := sh.testFile(sh.signals.ctx, script, flags)
		if passed {
			sh.out.say("ok  \t%s\t%.3fs%s", script.Path, time.Since(start).Seconds(), note)
		} else {
			sh.out.say("FAIL\t%s\t%.3fs%s", script.Path, time.Since(start).Seconds(), note)
			status = 1
		}
		if sh.signals.ctx.Err() != nil || !passed && flags.FailFast {
			break
		}
		sh.forget(sh.signals.ctx)
	}
	return status
}

// apply configures package testing, which takes its settings only as flags.
func (f TestFlags) apply() error {
	prepareTesting()
	return flag.CommandLine.Parse([]string{
		"-test.run=" + f.Run, "-test.skip=" + f.Skip, "-test.v=" + strconv.FormatBool(f.Verbose),
		"-test.short=" + strconv.FormatBool(f.Short), "-test.failfast=" + strconv.FormatBool(f.FailFast),
		"-test.fullpath", // Only a whole path can be told from the rest of a test's output.
	})
}

// prepareTesting has package testing set itself up, which RunTests needs and does not do. Only Main does, and that ends
// the process once its tests have run. So it is given one test, which never ends.
func prepareTesting() {
	ready := make(chan struct{})
	endless := testing.InternalTest{Name: "SetUp", F: func(*testing.T) {
		close(ready)
		select {}
	}}
	go testing.Main(regexp.MatchString, []testing.InternalTest{endless}, nil, nil)
	<-ready
}

func (sh *Shell) testFile(ctx context.Context, script File, flags TestFlags) (note string, passed bool) {
	err := sh.include(ctx)
	if err == nil {
		_, err = sh.session.Run(ctx, script.Path, script.Code, interp.Include)
	}
	if err != nil {
		sh.report(err)
		return " [setup failed]", false
	}
	names := interp.TestNames(script.Code)
	if len(names) == 0 {
		return " [no tests to run]", true
	}
	var values []interp.Value
	sh.withTestOutput(func() { values, err = sh.session.Run(ctx, "ferro test", runnerOf(names), interp.Cell) })
	passed = sh.report(err) == 0 && err == nil && values[0].Reflect().Bool()
	switch {
	case !passed:
		sh.out.say("FAIL")
	case flags.Verbose:
		sh.out.say("PASS")
	}
	return "", passed
}

// runnerOf writes the cell that runs the tests. Its imports have names that a test file will not have taken.
func runnerOf(names []string) string {
	var code strings.Builder
	code.WriteString("import (ferroTesting \"testing\"; ferroRegexp \"regexp\")\n")
	code.WriteString("ferroTesting.RunTests(ferroRegexp.MatchString, []ferroTesting.InternalTest{\n")
	for _, name := range names {
		fmt.Fprintf(&code, "\t{Name: %q, F: %[1]s},\n", name)
	}
	return code.String() + "})\n"
}

// withTestOutput gives files their own names in what package testing prints while run runs.
func (sh *Shell) withTestOutput(run func()) {
	reader, writer, err := os.Pipe()
	if err != nil {
		sh.err.warn("failures will not name their files: %v", err)
		run()
		return
	}
	defer reader.Close()
	stdout, copied := os.Stdout, make(chan struct{})
	go func() {
		defer close(copied)
		for lines := bufio.NewReader(reader); ; {
			line, err := lines.ReadString('\n')
			_, _ = io.WriteString(stdout, sh.session.NameFiles(line)) // As with fmt.Print, this fails nothing.
			if err != nil {
				return
			}
		}
	}()
	os.Stdout = writer
	run()
	os.Stdout = stdout
	writer.Close()
	<-copied
}
