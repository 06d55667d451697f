package editor

import (
	"io"
	"slices"

	"github.com/chzyer/readline"
)

// lineEditor is readline's buffer, which does the Emacs-style edits within one line and remembers what was last killed.
// It draws nothing, because readline can place neither a second line nor a wide character.
type lineEditor struct{ buffer *readline.RuneBuffer }

type line struct {
	text   []rune
	cursor int
}

// lineKeys are the keys that readline serves.
var lineKeys = map[rune]func(*readline.RuneBuffer){
	readline.CharLineStart: (*readline.RuneBuffer).MoveToLineStart,
	readline.CharLineEnd:   (*readline.RuneBuffer).MoveToLineEnd,
	readline.CharBackward:  (*readline.RuneBuffer).MoveBackward,
	readline.CharForward:   (*readline.RuneBuffer).MoveForward,
	readline.MetaBackward:  func(b *readline.RuneBuffer) { b.MoveToPrevWord() },
	readline.MetaForward:   (*readline.RuneBuffer).MoveToNextWord,
	readline.CharBackspace: (*readline.RuneBuffer).Backspace,
	readline.CharCtrlH:     (*readline.RuneBuffer).Backspace,
	readline.MetaBackspace: (*readline.RuneBuffer).BackEscapeWord,
	readline.CharCtrlW:     (*readline.RuneBuffer).BackEscapeWord,
	readline.MetaDelete:    (*readline.RuneBuffer).DeleteWord,
	readline.CharKill:      (*readline.RuneBuffer).Kill,
	readline.CharCtrlU:     (*readline.RuneBuffer).KillFront,
	readline.CharCtrlY:     (*readline.RuneBuffer).Yank,
	readline.CharTranspose: (*readline.RuneBuffer).Transpose,
}

func newLineEditor() *lineEditor {
	offScreen := &readline.Config{FuncIsTerminal: func() bool { return false }}
	return &lineEditor{readline.NewRuneBuffer(io.Discard, "", offScreen, 0)}
}

// press returns what one of lineKeys makes of a line.
func (l *lineEditor) press(code rune, before line) line {
	l.buffer.SetWithIdx(before.cursor, slices.Clone(before.text))
	lineKeys[code](l.buffer)
	return line{l.buffer.Runes(), min(l.buffer.Pos(), l.buffer.Len())}
}
