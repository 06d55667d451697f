package editor

import (
	"slices"
	"strings"
)

const indent = "  "

// buffer is the input being edited, of any number of lines.
type buffer struct {
	text   []rune
	cursor int
}

func (b *buffer) String() string { return string(b.text) }

func (b *buffer) before() string { return string(b.text[:b.cursor]) }

func (b *buffer) set(text string) {
	b.text = []rune(printable(text))
	b.cursor = len(b.text)
}

// replace puts text in place of a range, and the cursor after it.
func (b *buffer) replace(from, to int, text string) {
	runes := []rune(text)
	b.text, b.cursor = slices.Replace(b.text, from, to, runes...), from+len(runes)
}

func (b *buffer) insert(text string) { b.replace(b.cursor, b.cursor, text) }

func (b *buffer) deleteForward() { b.replace(b.cursor, min(b.cursor+1, len(b.text)), "") }

// lineAt returns the bounds of the line that holds a position, without its line break.
func (b *buffer) lineAt(position int) (start, end int) {
	for start = position; start > 0 && b.text[start-1] != '\n'; {
		start--
	}
	for end = position; end < len(b.text) && b.text[end] != '\n'; {
		end++
	}
	return start, end
}

// inIndentation reports whether only blanks precede the cursor on a line that is not the first.
func (b *buffer) inIndentation() bool {
	start, _ := b.lineAt(b.cursor)
	return start > 0 && strings.TrimSpace(string(b.text[start:b.cursor])) == ""
}

// reindent replaces the blanks before the cursor.
func (b *buffer) reindent(levels int) {
	start, _ := b.lineAt(b.cursor)
	b.replace(start, b.cursor, strings.Repeat(indent, levels))
}

// moveLine moves the cursor a line up or down, if there is one.
func (b *buffer) moveLine(up bool) bool {
	start, end := b.lineAt(b.cursor)
	target := end + 1
	if up {
		target = start - 1
	}
	if target < 0 || target > len(b.text) {
		return false
	}
	targetStart, targetEnd := b.lineAt(target)
	b.cursor = min(targetStart+b.cursor-start, targetEnd)
	return true
}
