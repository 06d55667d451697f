package editor

import (
	"bufio"
	"bytes"
	"strings"
	"unicode"

	"github.com/chzyer/readline"
)

// key is one keystroke, or a run of text.
type key struct {
	code rune // one of readline's, or one of those below
	text string
}

// The keys that readline has no code for.
const (
	keyUnknown rune = -100 - iota
	keyTyped
	keyPasted
	keyDelete
	keyNewline
	keyBackTab
	keyEscape
)

const (
	bracketPastes   = "\x1b[?2004h"
	unbracketPastes = "\x1b[?2004l"
	pasteStart      = "[200~"
	pasteEnd        = "\x1b[201~"
)

// escapes is keyed by what follows the escape character.
var escapes = map[string]rune{
	"[A": readline.CharPrev, "OA": readline.CharPrev,
	"[B": readline.CharNext, "OB": readline.CharNext,
	"[C": readline.CharForward, "OC": readline.CharForward,
	"[D": readline.CharBackward, "OD": readline.CharBackward,
	"[H": readline.CharLineStart, "OH": readline.CharLineStart, "[1~": readline.CharLineStart,
	"[7~": readline.CharLineStart,
	"[F":  readline.CharLineEnd, "OF": readline.CharLineEnd, "[4~": readline.CharLineEnd, "[8~": readline.CharLineEnd,
	"b": readline.MetaBackward, "[1;5D": readline.MetaBackward, "[1;3D": readline.MetaBackward,
	"f": readline.MetaForward, "[1;5C": readline.MetaForward, "[1;3C": readline.MetaForward,
	"d": readline.MetaDelete, "\x7f": readline.MetaBackspace,
	"[3~": keyDelete, "[Z": keyBackTab, "\r": keyNewline, "\n": keyNewline,
}

// readKey reads one key. All the plain text that has already arrived counts as one key, so that it is drawn once.
func readKey(in *bufio.Reader) (key, error) {
	r, _, err := in.ReadRune()
	switch {
	case err != nil:
		return key{}, err
	case r == readline.CharEsc:
		return readEscape(in)
	case unicode.IsControl(r):
		return key{code: r}, nil
	}
	text := []rune{r}
	for in.Buffered() > 0 {
		r, _, err = in.ReadRune()
		if err != nil || unicode.IsControl(r) {
			_ = in.UnreadRune()
			break
		}
		text = append(text, r)
	}
	return key{keyTyped, printable(string(text))}, nil
}

func readEscape(in *bufio.Reader) (key, error) {
	if in.Buffered() == 0 { // A terminal sends a sequence in one piece, so this is Esc itself.
		return key{code: keyEscape}, nil
	}
	var sequence []byte
	for !isWhole(sequence) {
		b, err := in.ReadByte()
		if err != nil {
			return key{}, err
		}
		sequence = append(sequence, b)
	}
	if string(sequence) == pasteStart {
		return readPaste(in)
	}
	if code, ok := escapes[string(sequence)]; ok {
		return key{code: code}, nil
	}
	return key{code: keyUnknown}, nil
}

func isWhole(sequence []byte) bool {
	if len(sequence) < 2 {
		return len(sequence) == 1 && sequence[0] != '[' && sequence[0] != 'O'
	}
	last := sequence[len(sequence)-1]
	return last < ' ' || last >= '@'
}

func readPaste(in *bufio.Reader) (key, error) {
	var pasted []byte
	for !bytes.HasSuffix(pasted, []byte(pasteEnd)) {
		part, err := in.ReadBytes('~')
		if err != nil {
			return key{}, err
		}
		pasted = append(pasted, part...)
	}
	return key{keyPasted, printable(string(pasted[:len(pasted)-len(pasteEnd)]))}, nil
}

// printable gives every line break one spelling, and drops the other control characters but for tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case r != '\n' && r != '\t' && unicode.IsControl(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
