package editor

import (
	"go/scanner"
	"go/token"
	"slices"
)

// indentation returns how many levels to indent the line that follows code. Each line that has left a bracket open adds
// a level, and one is taken off if the new line starts with a closing bracket. It reports false inside a raw string or
// a comment.
func indentation(code string, closing bool) (levels int, ok bool) {
	file := token.NewFileSet().AddFile("", -1, len(code))
	var s scanner.Scanner
	ok = true
	s.Init(file, []byte(code), func(_ token.Position, message string) {
		ok = ok && message != "raw string literal not terminated" && message != "comment not terminated"
	}, 0)
	var openLines []int
	last := token.SEMICOLON
	for pos, kind, _ := s.Scan(); kind != token.EOF; pos, kind, _ = s.Scan() {
		last = kind
		switch kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			openLines = append(openLines, file.PositionFor(pos, false).Line)
		case token.RPAREN, token.RBRACK, token.RBRACE:
			openLines = openLines[:max(len(openLines)-1, 0)]
		}
	}
	levels = len(slices.Compact(openLines))
	if closing {
		return max(levels-1, 0), ok
	}
	if levels == 0 && last != token.SEMICOLON { // it ends in a dot or an operator
		levels = 1
	}
	return levels, ok
}
