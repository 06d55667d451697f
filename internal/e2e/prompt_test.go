package e2e

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ferro/ferro/shell/screentest"
)

const ctrlC, ctrlD, ctrlL, ctrlR, upArrow = "\x03", "\x04", "\x0c", "\x12", "\x1b[A"

// gatedTask declares a function that returns once the test has made the file named gate.
const gatedTask = `func wait(n int) int { ` +
	`for _, err := os.Stat("gate"); err != nil; _, err = os.Stat("gate") { time.Sleep(1e6) }; return n }`

// user is someone at ferro's prompt.
type user struct {
	*screentest.Screen
	t     testing.TB
	ferro *exec.Cmd
}

func ferroIn(t testing.TB, home string, args ...string) *exec.Cmd {
	t.Helper()
	env := isolate(t, home, "spark.master local[2]")
	ferro := exec.Command("ferro", args...)
	ferro.Dir, ferro.Env = home, append(env, "PATH="+os.Getenv("PATH"), "TERM=xterm")
	return ferro
}

func sitDown(t testing.TB, home string, env ...string) user {
	t.Helper()
	u := user{screentest.New(t, 80, 30), t, ferroIn(t, home)}
	u.ferro.Env = append(u.ferro.Env, env...)
	u.ferro.Stdin, u.ferro.Stdout, u.ferro.Stderr = u.TTY, u.TTY, u.TTY
	u.ferro.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := u.ferro.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = u.ferro.Process.Kill()
		_ = u.ferro.Wait()
		endSession(u.ferro.Process.Pid)
	})
	u.Ends("ferro>")
	return u
}

// endSession kills what a killed shell has left behind, such as a build that would go on writing in its home.
func endSession(leader int) {
	for found := true; found; {
		found = false
		paths, _ := filepath.Glob("/proc/[0-9]*/stat")
		for _, path := range paths {
			stat, _ := os.ReadFile(path) // The process may have ended.
			// The fields after the command's name are its state, parent, group and session.
			fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
			if len(fields) > 3 && fields[0] != "Z" && fields[3] == strconv.Itoa(leader) {
				pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
				_ = syscall.Kill(pid, syscall.SIGKILL)
				found = true
			}
		}
	}
}

// enter types a line and waits for the prompt that follows its output.
func (u user) enter(line, outputEnd string) {
	u.t.Helper()
	u.Type(line + "\r")
	u.Ends(outputEnd + "\nferro>")
}

func (u user) openGate() {
	if err := os.WriteFile(filepath.Join(u.ferro.Dir, "gate"), nil, 0o600); err != nil {
		u.t.Fatal(err)
	}
}

func (u user) exits(status int) {
	u.t.Helper()
	if _ = u.ferro.Wait(); u.ferro.ProcessState.ExitCode() != status {
		u.t.Fatalf("ended with %v, want status %d; the screen shows:\n%s", u.ferro.ProcessState, status, u.Text())
	}
}

func TestPromptEditsPastesAndRemembers(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	u := sitDown(t, home)
	u.Shows("master local[2], application local-")
	u.Type(ctrlL + "func twice(n int) int {\rreturn 2 * n\r}\r")
	u.Is("ferro> func twice(n int) int {\n     |   return 2 * n\n     | }\nferro>")
	u.Paste("total := sc.Range(0, 4)\n\n\t.Map(twice)\n\t.Sum()\n")
	u.enter("", "     |     .Sum()\ntotal: int = 12")
	u.Type("half a line" + ctrlC)
	u.Ends("ferro> half a line^C\nferro>")
	u.enter(`fmt.Print("no newline")`, "no newline")
	u.enter(`"\x1b[2J"`, `res0: string = \x1b[2J`)
	u.enter("make([]int, 9999)", "… (len 9999)")
	u.Type(":paste\r")
	u.Ends("Ctrl-D.\n     |")
	u.Type("1\r2" + ctrlD)
	u.Ends("res2: int = 1\nres3: int = 2\nferro>")
	u.enter("val x = 1", "hint: write x := …")
	u.Type(ctrlD)
	u.exits(0)

	u = sitDown(t, home)
	if strings.Contains(u.Text(), "replay") {
		t.Errorf("a shell that left in order counts as crashed:\n%s", u.Text())
	}
	u.enter(ctrlR+"func tw", "ferro> func twice(n int) int {\n     |   return 2 * n\n     | }")
	u.enter("tot"+upArrow, "total: int = 12")
}

func TestLongLinesBreakBetweenWords(t *testing.T) {
	t.Parallel()
	u := sitDown(t, t.TempDir())
	u.enter("sc.Range(1000, 1014).Collect()", "1010 1011 1012\n  1013]")
	u.enter("sc.Range(1000, 2000).Collect()", "1054 1055… (len 1000)")
	u.enter(`sc.Range(0, 1).Map(x => KV(x, "`+strings.Repeat("long ", 20)+`")).Map(p => p._1)`,
		"long \")).Map(p => p._1)\n"+strings.Repeat(" ",
			76)+"^\n  hint: a Pair has the fields Key and Value, and a lambda can take it apart: (k,\n    v) => …")
}

func TestPromptCompletes(t *testing.T) {
	t.Parallel()
	u := sitDown(t, t.TempDir())
	u.enter("type Trip struct{ City string; km int }; trips := []Trip{}", "= []")
	u.Type("sc.paral\t(tri\t).Map(t => t.\t")
	u.Ends("ferro> sc.Parallelize(trips).Map(t => t.\nCity  string\nkm    int")
	for typed, want := range map[string]string{
		":connect sp\t":              ":connect spark://",
		":exp\ttri\t":                ":explain trips",
		":load .conf/sp\t":           ":load .conf/spark-defaults.conf",
		":conf spark.scheduler.mo\t": ":conf spark.scheduler.mode",
		":help exe\t":                ":help executors",
		":pool a we\t":               ":pool a weight=",
	} {
		u.Type(ctrlC)
		u.Ends("^C\nferro>")
		u.Type(typed)
		u.Shows("ferro> " + want)
	}
}

func TestProgressAndCtrlC(t *testing.T) {
	t.Parallel()
	u := sitDown(t, t.TempDir())
	u.enter(gatedTask+"; r := sc.Range(0, 1, 1).Map(wait); kept := 5", "kept: int = 5")
	u.Type(ctrlL + "kept := r.Count()\r")
	u.Shows("stage 0 Count        ▒")
	u.Type(ctrlC)
	u.Is("ferro> kept := r.Count()\ninterrupted\nferro>")
	u.enter("kept", "res0: int = 5")
	u.enter(":stages", "Count at cell2:1")
	u.Shows("0      cancelled ")

	u.Type(ctrlL + "fmt.Println(r.Count())\r")
	u.Shows("stage 1 Count        ▒")
	u.openGate()
	u.Ends("ed\n1\nferro>") // The job's line ends in "interpreted", or in "compiled" if the compiler was quick.
	u.Shows("ferro> fmt.Println(r.Count())\njob 1 Count: ")
}

func TestBackgroundJobSurvivesCtrlCAndKeepsTheLine(t *testing.T) {
	t.Parallel()
	u := sitDown(t, t.TempDir())
	u.enter(gatedTask+"; r := sc.Range(7, 8, 1).Map(wait); n := 0", "n: int = 0")
	u.enter(":bg r.Sum()", "[bg1] started")
	u.Type("fmt.Println(0); for {}\r")
	u.Ends("for {}\n0")
	u.Type(ctrlC)
	u.Ends("interrupted\nferro>")
	u.Type("1 + ")
	u.Ends("ferro> 1 +")
	u.openGate()
	u.Ends("bg1: int = 7\nferro> 1 +")
	u.enter("bg1", "res0: int = 8")
}

func TestReplayRestoresACrashedShell(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	u := sitDown(t, home)
	u.enter("r := sc.Range(0, 5)\r.Sum()", "r: int = 10")
	u.Type(":sh kill -KILL $PPID\r")
	u.exits(-1)

	u = sitDown(t, home)
	u.Shows(":replay runs its 2 cells again")
	u.enter(":replay", "replay> r := r.Sum()\nr: int = 10")

	u.openGate()
	u.enter(gatedTask+"; n := wait(1)", "n: int = 1")
	u.enter(`os.Remove("gate")`, "<nil>")
	u.Type(ctrlL + ":replay\r")
	u.Shows("replay> func wait")
	u.Type(ctrlC)
	u.Ends("1 cell left to replay\ninterrupted\nferro>")
	u.Type(":replay\r")
	u.Shows("replay> os.Remove")
	u.Ends("ferro>")
	u.Type(ctrlD)
	u.exits(0)
	if text := sitDown(t, home).Text(); strings.Contains(text, "replay") {
		t.Errorf("the crash is still offered:\n%s", text)
	}
}

// silentMaster accepts connections and answers none.
func silentMaster(t *testing.T) (url string, awaitCaller func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return "spark://" + listener.Addr().String(), func() {
		_ = listener.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute))
		caller, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = caller.Close() })
	}
}

func TestCtrlCGivesUpOnASilentMaster(t *testing.T) {
	t.Parallel()
	url, awaitCaller := silentMaster(t)
	u := sitDown(t, t.TempDir())
	u.enter("r, n := sc.Range(0, 5), 0", "n: int = 0")
	u.Type(":connect " + url + "\r")
	awaitCaller()
	u.Type(ctrlC)
	u.Ends("interrupted\nferro>")
	u.enter("r.Sum()", "res0: int = 10")

	url, awaitCaller = silentMaster(t)
	u.ferro = ferroIn(t, t.TempDir(), "--master", url, "-e", "1")
	if err := u.ferro.Start(); err != nil {
		t.Fatal(err)
	}
	awaitCaller()
	_ = u.ferro.Process.Signal(syscall.SIGINT)
	u.exits(130)
}

func TestARefusedMoveSaysWhereTheShellIs(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	u := sitDown(t, t.TempDir())
	u.Type(":connect spark://" + listener.Addr().String() + "\r")
	u.Shows("\n  sc is back on local[2], as application")
}

func TestTerminationGivesTheTerminalBack(t *testing.T) {
	t.Parallel()
	u := sitDown(t, t.TempDir())
	if err := u.ferro.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	u.exits(143)
	u.Until("pastes to be plain again", func() bool { return strings.Contains(u.Raw(), "\x1b[?2004l") })
}

func TestColourOnlyWhereWanted(t *testing.T) {
	t.Parallel()
	for env, wanted := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		u := sitDown(t, t.TempDir(), env)
		u.enter(`"text"`, "res0: string = text")
		if strings.Contains(u.Raw(), "\x1b[32m") != wanted || env == "TERM=dumb" && strings.Contains(u.Raw(), "\x1b") {
			t.Errorf("with %s the output is %q", env, u.Raw())
		}
	}
}
