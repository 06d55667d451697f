// Package screentest gives tests a pseudo-terminal, and shows them what a user would see on it.
//
// A program's output goes to a terminal emulator, so a test looks at the screen and not at escape sequences. Each
// assertion waits until it holds, so tests need no sleeps. One that times out prints the screen.
package screentest

import (
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience is how long an assertion waits. Only a failing test waits that long.
const patience = 40 * time.Second

// Screen is a terminal emulator behind a pseudo-terminal.
type Screen struct {
	TTY *os.File // the program's side

	t        testing.TB
	keyboard *os.File
	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

// New opens a terminal of that size, which lasts as long as the test.
func New(t testing.TB, columns, rows int) *Screen {
	t.Helper()
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Skipf("no pseudo-terminal: %v", err)
	}
	s := &Screen{TTY: tty, t: t, keyboard: keyboard, emulator: vt.NewEmulator(columns, rows)}
	s.Resize(columns, rows)
	go func() { _, _ = io.Copy(s, keyboard) }()
	t.Cleanup(func() {
		_ = keyboard.Close()
		_ = tty.Close()
	})
	return s
}

// Write is the program's output.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw.Write(p)
	return s.emulator.Write(p)
}

// Resize changes the terminal's size. The emulator does not wrap its lines afresh.
func (s *Screen) Resize(columns, rows int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator.Resize(columns, rows)
	if err := pty.Setsize(s.TTY, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}); err != nil {
		s.t.Fatal(err)
	}
}

// Type sends keys.
func (s *Screen) Type(keys string) {
	s.t.Helper()
	if _, err := s.keyboard.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

// Paste sends text as a terminal does when the user pastes it.
func (s *Screen) Paste(text string) {
	s.t.Helper()
	s.Type("\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~")
}

// Text is what the screen shows, without colours or trailing blanks.
func (s *Screen) Text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := strings.Split(s.emulator.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Raw is every byte that the program has written.
func (s *Screen) Raw() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.raw.String()
}

// Until waits for a condition, and fails the test with a picture of the screen if it never holds.
func (s *Screen) Until(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waiting for %s, the screen shows:\n%s", what, s.Text())
		}
	}
}

// Shows waits until the screen holds text.
func (s *Screen) Shows(text string) {
	s.t.Helper()
	s.Until("\n"+text+"\n", func() bool { return strings.Contains(s.Text(), text) })
}

// Ends waits until text is the last thing on the screen.
func (s *Screen) Ends(text string) {
	s.t.Helper()
	s.Until("the end to be\n"+text+"\n", func() bool { return strings.HasSuffix(s.Text(), text) })
}

// Is waits until the screen holds exactly text.
func (s *Screen) Is(text string) {
	s.t.Helper()
	s.Until("exactly\n"+text+"\n", func() bool { return s.Text() == text })
}

// CursorAt waits until the cursor is at a place, counting from 0.
func (s *Screen) CursorAt(column, row int) {
	s.t.Helper()
	s.Until("the cursor", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		at := s.emulator.CursorPosition()
		return at.X == column && at.Y == row
	})
}
