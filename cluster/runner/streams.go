package runner

import (
	"bytes"
	"io"
	"log"
	"os"
	"sync"
	"syscall"
)

// maxLine is the longest unfinished line that is held back.
const maxLine = 1 << 20

// capture passes on what tasks write straight to os.Stdout or os.Stderr, in whole lines.
// The runtime's own report of a crash still goes to the worker's log.
type capture struct {
	pipe syscall.RawConn
	to   io.Writer

	mu      sync.Mutex
	pending []byte
	buffer  [32 << 10]byte
}

func captureStreams(stdout, stderr io.Writer) (captures []*capture, err error) {
	for stream, to := range map[**os.File]io.Writer{&os.Stdout: stdout, &os.Stderr: stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		c := &capture{to: to}
		c.pipe, err = reader.SyscallConn()
		if err != nil {
			return nil, err
		}
		go c.follow()
		*stream, captures = writer, append(captures, c)
	}
	log.SetOutput(os.Stderr)
	return captures, nil
}

func (c *capture) follow() {
	_ = c.pipe.Read(func(fd uintptr) bool { // it fails only once the pipe is closed
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.drainLocked(fd)
	})
}

// flush passes on all that has been written so far, an unfinished line too.
func (c *capture) flush() {
	_ = c.pipe.Control(func(fd uintptr) { // as in follow
		c.mu.Lock()
		defer c.mu.Unlock()
		c.drainLocked(fd)
		c.sendLocked(len(c.pending))
	})
}

// drainLocked reports whether the stream has been closed.
func (c *capture) drainLocked(fd uintptr) bool {
	for {
		n, err := syscall.Read(int(fd), c.buffer[:])
		if n <= 0 && err != syscall.EINTR {
			return err == nil
		}
		c.pending = append(c.pending, c.buffer[:max(n, 0)]...)
		c.sendLocked(bytes.LastIndexByte(c.pending, '\n') + 1)
		if len(c.pending) > maxLine {
			c.sendLocked(len(c.pending))
		}
	}
}

func (c *capture) sendLocked(n int) {
	if n > 0 {
		_, _ = c.to.Write(c.pending[:n]) // a link takes everything
		c.pending = append(c.pending[:0], c.pending[n:]...)
	}
}
