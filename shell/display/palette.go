package display

import (
	"go/scanner"
	"go/token"
	"go/types"
	"strings"

	"github.com/fatih/color"
)

// Style is the part that some text plays.
type Style color.Attribute

// The styles use the terminal's own colours, so they suit light and dark backgrounds.
const (
	Strong   = Style(color.Bold)
	Faint    = Style(color.Faint)
	Selected = Style(color.ReverseVideo)
	Failure  = Style(color.FgRed)
	Warning  = Style(color.FgYellow)
	Name     = Style(color.FgBlue)
	Type     = Style(color.FgCyan)
	Keyword  = Style(color.FgMagenta)
	Literal  = Style(color.FgGreen)
	Number   = Style(color.FgYellow)
)

// Palette colours text if it is true, and leaves it plain if not.
type Palette bool

// Paint gives s a style. Each line is painted by itself, so that any can be shown alone.
func (p Palette) Paint(style Style, s string) string {
	if !p || s == "" {
		return s
	}
	pen := color.New(color.Attribute(style))
	pen.EnableColor()
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = pen.Sprint(line)
	}
	return strings.Join(lines, "\n")
}

// Highlight colours Go code, which may be unfinished or wrong.
func (p Palette) Highlight(code string) string {
	if !bool(p) || strings.Contains(code, "\r") { // the scanner drops carriage returns from its tokens
		return code
	}
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	var out strings.Builder
	done, previous := 0, token.ILLEGAL
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if style, ok := styleOf(previous, kind, text); ok {
			start := file.Offset(pos)
			out.WriteString(code[done:start] + p.Paint(style, text))
			done = start + len(text)
		}
		previous = kind
	}
	return out.String() + code[done:]
}

func styleOf(previous, kind token.Token, text string) (Style, bool) {
	switch {
	case kind.IsKeyword():
		return Keyword, true
	case kind == token.COMMENT:
		return Faint, true
	case kind == token.STRING || kind == token.CHAR:
		return Literal, true
	case kind == token.IDENT && previous == token.PERIOD:
		return Name, true
	case kind == token.IDENT:
		return Type, types.Universe.Lookup(text) != nil
	}
	return Number, kind.IsLiteral()
}
