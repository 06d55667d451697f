package worker

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
)

const (
	logTail      = 1 << 20
	longestError = 300
)

// describeExit says how a process ended, with its last error.
func describeExit(exit *os.ProcessState, stderr string) string {
	if last := lastError(stderr); exit.Exited() && last != "" {
		return describeStatus(exit) + ": " + last
	}
	return describeStatus(exit)
}

func describeStatus(exit *os.ProcessState) string {
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		if status.Signal() == syscall.SIGKILL {
			return "it was ended by SIGKILL, as happens when its machine or container runs out of memory"
		}
		return fmt.Sprintf("it was ended by a signal (%v)", status.Signal())
	}
	return fmt.Sprintf("it exited with code %d", exit.ExitCode())
}

// lastError is the headline of a crash if the log ends in one, and else its last line.
func lastError(path string) (last string) {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	_, _ = file.Seek(-logTail, io.SeekEnd) // a shorter file is read from its start
	tail, _ := io.ReadAll(file)
	for line := range strings.Lines(string(tail)) {
		line = strings.TrimSpace(line)
		if line != "" {
			last = line[:min(len(line), longestError)]
		}
		if strings.HasPrefix(line, "fatal error: ") || strings.HasPrefix(line, "panic: ") {
			break
		}
	}
	return last
}
