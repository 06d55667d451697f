package editor

import (
	"io"
	"slices"

	"github.com/chzyer/readline"
)

// lineEditor is readline, given the line that the cursor is on and one key at a time.
// It draws nothing, because it can place neither a second line nor a wide character.
type lineEditor struct {
	keys    io.Writer
	load    chan line
	changed chan line
}

type line struct {
	text   []rune
	cursor int
}

// lineKeys are the keys that readline serves, as it reads them.
var lineKeys = map[rune]string{
	readline.CharLineStart: "\x01", readline.CharLineEnd: "\x05",
	readline.CharBackward: "\x02", readline.CharForward: "\x06",
	readline.MetaBackward: "\x1bb", readline.MetaForward: "\x1bf",
	readline.CharBackspace: "\x7f", readline.CharCtrlH: "\x7f",
	readline.MetaBackspace: "\x17", readline.CharCtrlW: "\x17", readline.MetaDelete: "\x1bd",
	readline.CharKill: "\x0b", readline.CharCtrlU: "\x15", readline.CharCtrlY: "\x19",
	readline.CharTranspose: "\x14",
}

// loadKey changes nothing, and so lets the listener put another line in readline's buffer.
const loadKey = readline.CharBell

func newLineEditor() (*lineEditor, error) {
	stdin, keys := io.Pipe()
	l := &lineEditor{keys: keys, load: make(chan line, 1), changed: make(chan line)}
	instance, err := readline.NewEx(&readline.Config{
		Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard,
		Listener:           l,
		HistoryLimit:       -1,
		FuncIsTerminal:     func() bool { return false },
		FuncGetWidth:       func() int { return 0 },
		FuncOnWidthChanged: func(func()) {},
	})
	if err != nil {
		return nil, err
	}
	instance.Terminal.KickRead()
	return l, nil
}

// OnChange implements readline.Listener.
func (l *lineEditor) OnChange(text []rune, cursor int, key rune) ([]rune, int, bool) {
	if key == loadKey {
		loaded := <-l.load
		return slices.Clone(loaded.text), loaded.cursor, true
	}
	l.changed <- line{text, min(cursor, len(text))}
	return nil, 0, false
}

// press returns what one of lineKeys makes of a line.
func (l *lineEditor) press(code rune, before line) line {
	l.load <- before
	_, _ = io.WriteString(l.keys, string(rune(loadKey))+lineKeys[code]) // the pipe is never closed
	return <-l.changed
}
