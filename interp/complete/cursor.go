package complete

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

type lexeme struct {
	kind   token.Token
	text   string
	offset int
}

// cursor describes where the cursor is, as far as scanning the text before it can tell.
type cursor struct {
	before   []lexeme // The tokens before the word or string that the cursor is in.
	start    int      // The offset of the word, or of the string's contents.
	inString bool
	isInert  bool // The cursor is in a comment or a number, so nothing is completed.
}

func locate(code string) cursor {
	// A letter at the end joins the word, string or comment that the cursor is in, or else starts a word.
	padded := code + "z"
	file := token.NewFileSet().AddFile("", -1, len(padded))
	var s scanner.Scanner
	s.Init(file, []byte(padded), nil, scanner.ScanComments)
	var lexemes []lexeme
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if offset := file.Offset(pos); offset <= len(code) && (kind != token.SEMICOLON || text != "\n") {
			lexemes = append(lexemes, lexeme{kind, text, offset})
		}
	}
	if len(lexemes) == 0 {
		return cursor{start: len(code), isInert: true}
	}
	last := lexemes[len(lexemes)-1]
	c := cursor{start: last.offset}
	c.before = slices.DeleteFunc(lexemes[:len(lexemes)-1], func(l lexeme) bool { return l.kind == token.COMMENT })
	switch last.kind {
	case token.STRING:
		c.inString, c.start = true, min(c.start+1, len(code))
	case token.IDENT:
		number := c.back(1)
		c.isInert = number.kind.IsLiteral() && number.offset+len(number.text) == c.start
	default:
		c.isInert = true
	}
	return c
}

// back returns the nth lexeme before the word, counting from 1.
func (c cursor) back(n int) lexeme {
	if n > len(c.before) {
		return lexeme{}
	}
	return c.before[len(c.before)-n]
}

// endings returns texts that could finish the code, likeliest first. Each closes the open brackets. The cursor may be
// in the header of an if, a for or a switch, so some also add a body.
func (c cursor) endings() []string {
	closers := map[token.Token]string{token.LPAREN: ")", token.LBRACK: "]", token.LBRACE: "}"}
	var open []string
	hasHeader := false
	for _, l := range c.before {
		switch l.kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, closers[l.kind])
		case token.RPAREN, token.RBRACK, token.RBRACE:
			open = open[:max(len(open)-1, 0)]
		case token.IF, token.FOR, token.SWITCH:
			hasHeader = true
		}
	}
	slices.Reverse(open)
	closed := strings.Join(open, "")
	endings := []string{closed}
	if hasHeader {
		block := strings.Index(closed+"}", "}")
		for _, rest := range []string{" {}", "; {}", ": "} {
			endings = append(endings, closed[:block]+rest+closed[block:])
		}
	}
	return endings
}
