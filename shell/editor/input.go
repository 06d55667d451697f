package editor

import (
	"io"
	"strings"

	"github.com/chzyer/readline"
)

// input is the state of one Read. Keys change it, and it does no I/O.
type input struct {
	Options
	buffer
	line    *lineEditor
	isBlock bool // only Ctrl-D ends it

	isAccepted   bool
	isAutoIndent bool // The editor put the blanks before the cursor, so typed blanks replace them.
	recall       *recall
	search       *search
	menu         *menu
}

func (in *input) press(k key) error {
	if in.search != nil && in.pressInSearch(k) || in.menu != nil && in.pressInMenu(k) {
		return nil
	}
	if k.code != readline.CharPrev && k.code != readline.CharNext {
		in.recall = nil
	}
	wasAutoIndent := in.isAutoIndent
	in.isAutoIndent = false
	switch k.code {
	case keyTyped, keyPasted:
		in.write(k.text, wasAutoIndent)
	case readline.CharEnter, readline.CharCtrlJ:
		in.isAccepted = !in.isBlock && !in.Unfinished(in.String())
		if !in.isAccepted {
			in.newline()
		}
	case keyNewline:
		in.newline()
	case readline.CharInterrupt:
		return ErrInterrupted
	case readline.CharDelete:
		return in.endOrDelete()
	case keyDelete:
		in.deleteForward()
	case readline.CharTab:
		in.tab(wasAutoIndent)
	case readline.CharPrev, readline.CharNext:
		in.moveVertically(k.code == readline.CharPrev)
	case readline.CharBckSearch:
		in.search = &search{draft: in.String(), index: len(in.History())}
	default:
		in.editLine(k.code)
	}
	return nil
}

func (in *input) write(text string, wasAutoIndent bool) {
	switch {
	case text == "" || !in.inIndentation():
	case wasAutoIndent && text[0] == ' ' || wasAutoIndent && text[0] == '\t':
		in.reindent(0)
	case wasAutoIndent && strings.Contains(")]}", text[:1]):
		levels, _ := indentation(in.before(), true)
		in.reindent(levels)
	}
	in.insert(text)
}

func (in *input) newline() {
	in.insert("\n")
	if levels, ok := indentation(in.before(), false); ok {
		in.reindent(levels)
		in.isAutoIndent = true
	}
}

func (in *input) tab(wasAutoIndent bool) {
	if in.inIndentation() || in.isBlock {
		in.write("\t", wasAutoIndent)
		return
	}
	in.complete()
}

func (in *input) endOrDelete() error {
	switch {
	case in.isBlock && in.cursor == len(in.text):
		in.isAccepted = true
	case len(in.text) == 0:
		return io.EOF
	default:
		in.deleteForward()
	}
	return nil
}

// editLine handles the keys that cross from one line to the next, and passes the others to readline.
func (in *input) editLine(code rune) {
	start, end := in.lineAt(in.cursor)
	atStart, atEnd := in.cursor == start && start > 0, in.cursor == end && end < len(in.text)
	switch {
	case atStart && (code == readline.CharBackward || code == readline.MetaBackward):
		in.cursor--
	case atEnd && (code == readline.CharForward || code == readline.MetaForward):
		in.cursor++
	case atStart && (code == readline.CharBackspace || code == readline.CharCtrlH):
		in.replace(start-1, start, "")
	case atEnd && code == readline.CharKill:
		in.deleteForward()
	case code == readline.CharCtrlW || code == readline.MetaBackspace:
		// In the line's first word, readline would also erase the text after the cursor, so it is not given that text.
		in.pressLine(code, start, in.cursor)
	case lineKeys[code] != nil:
		in.pressLine(code, start, end)
	}
}

func (in *input) pressLine(code rune, start, end int) {
	edited := in.line.press(code, line{in.text[start:end], in.cursor - start})
	in.replace(start, end, string(edited.text))
	in.cursor = start + edited.cursor
}
