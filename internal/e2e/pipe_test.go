package e2e

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestPipeEndsItsCommandsChildren(t *testing.T) {
	for name, code := range map[string]string{
		"cancelled": `f := sc.Range(0, 4, 1).Pipe("sh", "-c", "sleep 600 & echo $! >pid; wait").CountAsync()
			for pid := []byte{}; len(pid) == 0; pid, _ = os.ReadFile("pid") { time.Sleep(time.Millisecond) }
			f.Cancel()`,
		"finished": `sc.Range(0, 4, 1).Pipe("sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $! >pid").Count()`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			ended := run(command(t, dir, "-e", code))
			pid, err := strconv.Atoi(strings.TrimSpace(read(t, filepath.Join(dir, "pid"))))
			if err != nil {
				t.Fatal(err, ended.stderr)
			}
			for deadline := time.Now().Add(patience); isRunning(t, pid); time.Sleep(5 * time.Millisecond) {
				if time.Now().After(deadline) {
					_ = syscall.Kill(pid, syscall.SIGKILL)
					t.Fatal("the command's child outlived its job")
				}
			}
		})
	}
}

// isRunning is false for a zombie too, since nothing may reap an orphan in a container.
func isRunning(t *testing.T, pid int) bool {
	state := strings.TrimSpace(run(exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", strconv.Itoa(pid))).stdout)
	return state != "" && !strings.HasPrefix(state, "Z")
}
