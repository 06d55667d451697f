package console

import (
	"fmt"
	"os"
	"syscall"
)

// capture is a pipe whose contents the console prints.
type capture struct {
	reader *os.File
	raw    syscall.RawConn
	buffer []byte
}

// Capture returns a file for os.Stdout, so that what users' code prints goes above the footer and not through it.
// Whatever has been written to it is printed before the console does anything else.
func (c *Console) Capture() (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("capturing output: %w", err)
	}
	raw, err := reader.SyscallConn()
	if err != nil {
		return nil, fmt.Errorf("capturing output: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// No pipe holds more than the buffer, so one read takes all that is there.
	c.capture = &capture{reader: reader, raw: raw, buffer: make([]byte, 16*max(os.Getpagesize(), 4096))}
	go c.pump(raw)
	return writer, nil
}

// pump prints captured output as it comes, until the pipe's other end is closed.
func (c *Console) pump(raw syscall.RawConn) {
	_ = raw.Read(func(uintptr) (closed bool) {
		for {
			c.mu.Lock()
			n := c.drain()
			c.mu.Unlock()
			if n <= 0 {
				return n == 0
			}
		}
	})
}

// drain prints what the pipe holds, without waiting. It returns how much that was: 0 at the end, and -1 if nothing yet.
func (c *Console) drain() (n int) {
	if c.capture == nil {
		return 0
	}
	_ = c.capture.raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), c.capture.buffer) })
	if n > 0 {
		_ = c.update(c.capture.buffer[:n])
	}
	return n
}
