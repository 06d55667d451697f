// Package editor reads one input of any number of lines from a terminal, with colours, history and completion.
//
// Editor decodes keys (keys.go) and applies each to an input, which holds the whole state of one Read and does no I/O
// (input.go). It then draws the input as the console's footer (draw.go), so output from running jobs appears above it.
// Edits within one line are done by chzyer/readline's buffer (line.go). All that depends on the language comes in
// through Options.
//
// The terminal is in raw mode only during a Read. It is restored when Read returns, on Ctrl-Z and by Close.
package editor

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/chzyer/readline"
	"golang.org/x/sys/unix"

	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

// ErrInterrupted is what Read returns for Ctrl-C.
var ErrInterrupted = errors.New("interrupted")

// Candidate is one way to complete the input.
type Candidate struct {
	Text   string
	Detail string // such as its type
}

// Options supply the prompts, the rules of the language, and the history.
type Options struct {
	Prompt, MorePrompt string // of the first line and the others
	Palette            display.Palette
	Unfinished         func(input string) bool
	// Complete returns what could replace the text from byte offset start to the cursor.
	Complete func(beforeCursor string) (start int, candidates []Candidate)
	History  func() []string // oldest first
}

// Editor reads inputs from a terminal.
type Editor struct {
	options  Options
	console  *console.Console
	terminal *os.File
	keys     *bufio.Reader
	line     *lineEditor

	mu     sync.Mutex      // Close and a change of size come from other goroutines
	input  *input          // nil between reads
	cooked *readline.State // The terminal's mode to restore, or nil if it is not in raw mode.
	closed bool
}

// New returns an editor that reads keys from terminal and draws on the console.
func New(terminal *os.File, screen *console.Console, options Options) *Editor {
	return &Editor{
		options: options, console: screen, terminal: terminal, keys: bufio.NewReader(terminal), line: newLineEditor(),
	}
}

// Read returns the next complete input. The error is ErrInterrupted for Ctrl-C and io.EOF for Ctrl-D.
func (e *Editor) Read() (string, error) { return e.read(&input{Options: e.options, line: e.line}) }

// ReadBlock returns all that is typed until Ctrl-D.
func (e *Editor) ReadBlock() (string, error) {
	in := &input{Options: e.options, line: e.line, isBlock: true}
	in.Prompt = in.MorePrompt
	return e.read(in)
}

func (e *Editor) read(in *input) (string, error) {
	if err := e.begin(in); err != nil {
		return "", err
	}
	defer e.redrawOnResize()()
	for {
		k, err := readKey(e.keys)
		if err == nil {
			err = e.press(k)
		}
		if err != nil || in.isAccepted {
			e.end(err)
			return in.String(), err
		}
	}
}

func (e *Editor) begin(in *input) (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return os.ErrClosed
	}
	e.cooked, err = readline.MakeRaw(int(e.terminal.Fd()))
	if err != nil {
		return fmt.Errorf("preparing the terminal: %w", err)
	}
	e.console.Control(bracketPastes)
	e.input = in
	e.draw()
	return nil
}

func (e *Editor) press(k key) error {
	if k.code == readline.CharCtrlZ {
		return e.suspend()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.input == nil {
		return os.ErrClosed
	}
	if k.code == readline.CharCtrlL {
		e.console.Control("\x1b[H\x1b[2J")
	}
	err := e.input.press(k)
	if e.keys.Buffered() == 0 {
		e.draw()
	}
	return err
}

func (e *Editor) draw() {
	if e.input != nil {
		e.console.Show(e.input.footer(e.console.Size()))
	}
}

// end leaves the input on the screen, gives the terminal back, and returns the input that was being read.
func (e *Editor) end(cause error) *input {
	e.mu.Lock()
	defer e.mu.Unlock()
	in := e.input
	if in == nil {
		return nil
	}
	mark := ""
	if errors.Is(cause, ErrInterrupted) {
		mark = "^C"
	}
	e.console.Control(unbracketPastes)
	_ = readline.Restore(int(e.terminal.Fd()), e.cooked)
	e.console.Leave([]byte(in.transcript()+mark+"\n"), nil)
	e.input, e.cooked = nil, nil
	return in
}

func (e *Editor) suspend() error {
	in := e.end(nil)
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if hasJobControl() && syscall.Kill(0, syscall.SIGTSTP) == nil {
		<-continued
	}
	return e.begin(in)
}

// hasJobControl reports whether a shell could resume this process. With none, the system ignores a request to stop.
func hasJobControl() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != unix.Getpgrp() && !signal.Ignored(syscall.SIGTSTP)
}

func (e *Editor) redrawOnResize() (stop func()) {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			e.mu.Lock()
			e.draw()
			e.mu.Unlock()
		}
	}()
	return func() {
		signal.Stop(resized)
		close(resized)
	}
}

// Close gives the terminal back, even while a Read waits for a key.
func (e *Editor) Close() {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.end(nil)
}
