// Package console shares a terminal between output that scrolls and a footer that is redrawn in place: the input being
// edited, or progress bars.
//
// Every change erases the footer, prints any output and draws the footer again, under one lock and in one write. That
// works only if all output goes through the Console, so Capture gives a pipe to use as os.Stdout. The pipe is drained
// before each change, which keeps output in the order in which it was written.
//
// A footer is clipped to the height of the screen, because rows that scroll away could never be erased.
package console

import (
	"os"
	"strings"
	"sync"

	"github.com/chzyer/readline"
)

// Console is a terminal. It is safe for concurrent use.
type Console struct {
	terminal *os.File

	mu      sync.Mutex
	footer  *Footer // nil when none is shown
	drawn   Footer  // The part of the footer that is on the screen.
	midLine bool    // the last output did not end its line
	capture *Pipe
}

// New returns the console that writes to terminal.
func New(terminal *os.File) *Console { return &Console{terminal: terminal} }

// IsTerminal reports whether f is a terminal that can move its cursor.
func IsTerminal(f *os.File) bool {
	return readline.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// HasColour reports whether f is a terminal whose user has not declined colours.
func HasColour(f *os.File) bool { return os.Getenv("NO_COLOR") == "" && IsTerminal(f) }

// Size is the terminal's size now.
func (c *Console) Size() (columns, rows int) {
	columns, rows, err := readline.GetSize(int(c.terminal.Fd()))
	if err != nil || columns < 2 || rows < 1 {
		return 80, 24
	}
	return columns, rows
}

// Write prints above the footer, after all that has been captured so far.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drain()
	return len(p), c.update(p)
}

// Notify prints whole lines, starting a new one if the last output did not end its own.
func (c *Console) Notify(lines string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drain()
	if c.midLine {
		lines = "\n" + lines
	}
	_ = c.update([]byte(lines))
}

// Show replaces the footer, or removes it if footer is nil.
func (c *Console) Show(footer *Footer) { c.Leave(nil, footer) }

// Leave prints output and replaces the footer in one step.
func (c *Console) Leave(output []byte, footer *Footer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drain()
	c.footer = footer
	_ = c.update(output)
}

// Control sends a sequence that prints nothing.
func (c *Console) Control(sequence string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = c.terminal.WriteString(sequence)
}

// Echoed tells the console that the terminal itself has printed part of a line, as it does for Ctrl-C.
func (c *Console) Echoed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.midLine = c.footer == nil
}

// EndUnseenLine starts a new line if some writer that bypasses the console has left the cursor in mid-line. It prints a
// whole row of blanks, which wraps only if the cursor was not in the first column.
func (c *Console) EndUnseenLine() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drain()
	if c.footer == nil && !c.midLine {
		columns, _ := c.Size()
		_, _ = c.terminal.WriteString(strings.Repeat(" ", columns) + "\r\x1b[K")
	}
}

// update erases the footer, prints output and draws the footer again, in one write so that nothing flickers.
func (c *Console) update(output []byte) error {
	columns, rows := c.Size()
	screen := append([]byte(c.drawn.erase(columns)), output...)
	if len(output) > 0 {
		c.midLine = output[len(output)-1] != '\n'
	}
	c.drawn = Footer{}
	if c.footer != nil {
		if c.midLine {
			screen, c.midLine = append(screen, '\n'), false
		}
		c.drawn = c.footer.clip(columns, rows)
		screen = append(screen, c.drawn.draw(columns)...)
	}
	if len(screen) == 0 {
		return nil
	}
	_, err := c.terminal.Write(screen)
	return err
}
