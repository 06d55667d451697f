package syntax

import (
	"go/scanner"
	"go/token"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
)

// arrow stands for =>, which Go scans as = and >.
const arrow = token.Token(-1)

type lexeme struct {
	kind    token.Token
	text    string
	pos     token.Position
	partner int // For a bracket, the index of the matching one.
}

func (l lexeme) isNewline() bool { return l.kind == token.SEMICOLON && l.text == "\n" }

func (l lexeme) opens() bool {
	return l.kind == token.LPAREN || l.kind == token.LBRACK || l.kind == token.LBRACE
}

func (l lexeme) closes() bool {
	return l.kind == token.RPAREN || l.kind == token.RBRACK || l.kind == token.RBRACE
}

// fault is a syntax error, and whether more input could cure it.
type fault struct {
	err        *source.Error
	unfinished bool
}

// lex scans text, joins each arrow, ties a leading dot to the line above and matches brackets.
func lex(text *source.Text) ([]lexeme, *fault) {
	content := text.Content
	if strings.HasPrefix(content, "#!") {
		content = "//" + content[2:]
	}
	file := token.NewFileSet().AddFile(text.Key, -1, len(content))
	var failed *fault
	var s scanner.Scanner
	s.Init(file, []byte(content), func(pos token.Position, message string) {
		if failed == nil {
			spansLines := message == "raw string literal not terminated" || message == "comment not terminated"
			failed = &fault{source.Errorf(file.PositionFor(file.Pos(pos.Offset), false), "%s", message), spansLines}
		}
	}, 0)

	var out []lexeme
	for {
		pos, kind, literal := s.Scan()
		if failed != nil {
			return nil, failed
		}
		if kind == token.EOF {
			return out, matchBrackets(out)
		}
		if literal == "" {
			literal = kind.String()
		}
		next := lexeme{kind: kind, text: literal, pos: file.PositionFor(pos, false)}
		if kind == token.IDENT && strings.Contains(literal, abi.Mark) {
			return nil, &fault{err: source.Errorf(next.pos, "the letter %s is reserved and cannot be part of a name", abi.Mark)}
		}
		out = appendLexeme(out, next)
	}
}

func appendLexeme(out []lexeme, next lexeme) []lexeme {
	if len(out) == 0 {
		return append(out, next)
	}
	last := &out[len(out)-1]
	switch {
	case next.kind == token.GTR && last.kind == token.ASSIGN && last.pos.Offset+1 == next.pos.Offset:
		last.kind, last.text = arrow, "=>"
		return out
	case next.kind == token.PERIOD && last.isNewline():
		*last = next
		return out
	}
	return append(out, next)
}

func matchBrackets(lexemes []lexeme) *fault {
	closers := map[token.Token]token.Token{
		token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE,
	}
	var open []int
	for i, l := range lexemes {
		switch {
		case l.opens() && len(open) == MaxNesting:
			return &fault{err: tooDeep(l.pos)}
		case l.opens():
			open = append(open, i)
		case l.closes() && len(open) == 0:
			return &fault{err: source.Errorf(l.pos, "%s closes nothing", l.text)}
		case l.closes():
			j := open[len(open)-1]
			if want := closers[lexemes[j].kind]; want != l.kind {
				return &fault{
					err: source.Errorf(l.pos, "expected %s to close the %s on line %d, found %s",
						want, lexemes[j].text, lexemes[j].pos.Line, l.text),
				}
			}
			open = open[:len(open)-1]
			lexemes[i].partner, lexemes[j].partner = j, i
		}
	}
	if len(open) > 0 {
		l := lexemes[open[len(open)-1]]
		return &fault{source.Errorf(l.pos, "this %s is never closed", l.text), true}
	}
	if n := len(lexemes); n > 0 && lexemes[n-1].kind != token.SEMICOLON {
		return &fault{source.Errorf(lexemes[n-1].pos, "the input ends after %s", lexemes[n-1].text), true}
	}
	return nil
}

func tooDeep(pos token.Position) *source.Error {
	return source.Errorf(pos, "this is nested more than %d deep",
		MaxNesting).WithHint("give some of its parts names of their own")
}

// Unfinished reports whether content needs more lines: a bracket, raw string or comment is open, or it ends in an
// operator.
func Unfinished(content string) bool {
	if len(content) > MaxSize {
		return false
	}
	_, failed := lex(&source.Text{Content: content})
	return failed != nil && failed.unfinished
}

// Continues reports whether content starts with .Op, and so goes on from the last value.
func Continues(content string) bool {
	lexemes, _ := lex(&source.Text{Content: content})
	return len(lexemes) > 0 && lexemes[0].kind == token.PERIOD
}
