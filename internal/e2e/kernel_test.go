package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-zeromq/zmq4"
)

func TestKernelPresentsCells(t *testing.T) {
	c := startKernel(t)
	defer c.shutDown()
	const records = "import \"sort\"\ntype Row struct { Name string; N int }\n" +
		"rows := sc.Parallelize([]Row{{\"<b>$x$</b>\", 1}, {\"é\", 2}})\n"
	for range 2 { // A cell can be run again, types and imports included.
		output := c.expect(records+"fmt.Println(\"before\")\nrows.Show()\nprintln(\"after\")\nsort.IntsAreSorted(nil)", "ok",
			"before", "display_data", "mathjax_ignore", "&lt;b&gt;$x$&lt;/b&gt;</td>", "text/plain:Name", "after",
			"execute_result", "bool = true")
		if strings.Contains(output, "<b>$x$</b></td>") {
			t.Errorf("data became markup:\n%s", output)
		}
	}
	c.expect("x := 1\n:type x\ny := x + missing", "error", "x: int = 1", "int", "cell3:3:10", "y := x + missing", "^")
	c.expect("rows.Collect()", "ok", "execute_result", "[]Row</div>", ">é</td>")
	c.expect("type private struct{ a, b int }\nprivate{1, 2}", "ok", ">b</th>")
	c.expect("var builder strings.Builder", "ok", "builder: strings.Builder = ")
	c.expect(":describe rows", "ok", ">distinct</th>")
	c.expect(":jobs", "ok", "<table>")
	c.expect(":plot rows.Map(r => KV(r.Name, r.N))", "ok", "image/png:", "image/svg+xml:", "&lt;b&gt;", "text/plain:")
	c.expect(":time\nrows.\n\tCount()", "ok", "int = 2", "took ")
	c.expect(":sh echo child", "ok", "child")
	for _, command := range []string{":edit", ":paste", ":quit"} {
		c.expect(command, "error", "needs a terminal")
	}
	c.expect("os.Exit(3)", "error", "exited with status 3")
	c.expect("x", "ok", "int = 1")

	code := "// 🙂\n:silent\nrows.Map(r => r.Na)"
	end := len([]rune(code)) - 1
	reply := c.ask(c.shell, "complete_request", jsonObject{"code": code, "cursor_pos": end})
	if fmt.Sprint(reply["matches"]) != "[Name]" || reply["cursor_start"] != float64(end-2) {
		t.Errorf("completion gave %v", reply)
	}
	reply = c.ask(c.shell, "inspect_request", jsonObject{"code": "rows.Take(", "cursor_pos": 10})
	if !strings.Contains(fmt.Sprint(reply["data"]), "Take(") {
		t.Errorf("inspection gave %v", reply)
	}
	if reply = c.ask(c.shell, "is_complete_request", jsonObject{"code": "if x > 0 {"}); reply["status"] != "incomplete" {
		t.Errorf("is_complete gave %v", reply)
	}
	reply = c.ask(c.shell, "history_request", jsonObject{"hist_access_type": "search", "pattern": "rows.C*"})
	if fmt.Sprint(reply["history"]) != "[[1 4 rows.Collect()]]" {
		t.Errorf("the history is %v", reply)
	}
	orPanic(c.heartbeat.Send(zmq4.NewMsgString("ping")))
	if echo, err := c.heartbeat.Recv(); err != nil || string(echo.Bytes()) != "ping" {
		t.Errorf("the heartbeat gave %v, %v", echo, err)
	}
}

func TestKernelInterruptsAndConnects(t *testing.T) {
	c := startKernel(t)
	defer c.shutDown()
	const endless = "numbers.Foreach(func(int) { for { time.Sleep(time.Millisecond) } })"
	c.expect("numbers := sc.Parallelize([]int{1, 2})", "ok")
	running, queued := c.submit(endless), c.submit("numbers = numbers.Map(n => 0)")
	c.await(running, "<progress")
	c.await(running, "/jobs/job/?id=0")
	c.ask(c.control, "interrupt_request", jsonObject{})
	c.finish(running, "error", "interrupted")
	c.finish(queued, "aborted")

	c.expect(":connect "+smallCluster, "ok", "sc is ready")
	c.expect(`numbers.Foreach(n => fmt.Println("task", n*n))`, "ok", "task 4")
	background := c.submit(":bg numbers.Sum()")
	c.finish(background, "ok", "[bg1] started")
	c.await(background, "bg1: int = 3")
	c.expect(":bg "+endless, "ok") // A shutdown does not wait for it.
}

func TestKernelKeepsOutputWithItsCell(t *testing.T) {
	for _, master := range []string{"local[2]", smallCluster} {
		t.Run(master, func(t *testing.T) {
			c := startKernel(t)
			defer c.shutDown()
			c.expect(":connect "+master, "ok")
			c.expect("gate := "+strconv.Quote(filepath.Join(t.TempDir(), "gate")), "ok")
			background := c.submit(`:bg sc.Parallelize([]int{7}, 1).Foreach(func(n int) {
				for _, err := os.Stat(gate); err != nil; _, err = os.Stat(gate) {
					time.Sleep(time.Millisecond)
				}
				fmt.Println("task", n)
			})`)
			c.finish(background, "ok")
			if later := c.expect("os.WriteFile(gate, nil, 0o600)\n:fg bg1", "ok"); strings.Contains(later, "task 7") {
				t.Fatalf("a later cell got the task's output:\n%s", later)
			}
			c.await(background, "task 7")
		})
	}
}

func TestKernelIgnoresWrongSignatures(t *testing.T) {
	c := startKernel(t)
	defer c.shutDown()
	key := c.key
	c.key = "another key"
	c.submit("planted := 1")
	c.key = key
	c.expect("planted", "error", "cell1:1:1")
}

func TestKernelRefusesOtherAccounts(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can connect as another account")
	}
	c := startKernel(t)
	defer c.shutDown()
	// A peer that is accepted is sent ZeroMQ's greeting at once.
	for uid, want := range map[uint32]string{0: "1", 65534: "0"} {
		reader := exec.CommandContext(t.Context(), "bash", "-c",
			fmt.Sprintf("head -c 1 </dev/tcp/127.0.0.1/%v | wc -c", c.iopubPort))
		reader.Dir, reader.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
		if got := run(reader); strings.TrimSpace(got.stdout) != want || got.stderr != "" {
			t.Errorf("uid %d read %q bytes, want %s: %s", uid, got.stdout, want, got.stderr)
		}
	}
}

func TestKernelSaysWhyItCouldNotStart(t *testing.T) {
	startKernel(t, "--master", "nowhere").expect("1", "error", "ferro could not start", "nowhere")
}
