package console

import (
	"fmt"
	"os"
)

// Capture returns a file for os.Stdout, so that what users' code prints goes above the footer and not through it.
// Whatever has been written to it is printed before the console does anything else.
func (c *Console) Capture() (writer *os.File, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.capture, writer, err = NewPipe(&c.mu, func(text []byte) { _ = c.update(text) })
	if err != nil {
		return nil, fmt.Errorf("capturing output: %w", err)
	}
	return writer, nil
}

// drain prints what has been captured, without waiting.
func (c *Console) drain() {
	if c.capture != nil {
		c.capture.Drain()
	}
}
