package syntax

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
)

// Names in the rewritten file.
const (
	statementsFunc = abi.Mark + "statements"
	lambdaFunc     = abi.Mark + "lambda"
)

// rewriter turns a cell's lexemes into a file that go/parser accepts, with every position kept by a line directive.
// Runs of statements become functions, and a lambda becomes a call around a literal that declares its names.
type rewriter struct {
	lexemes []lexeme
	out     strings.Builder
	at      token.Position // The source position that the output has reached. Line is 0 after inserted text.
	lambdas []*Lambda
}

func (r *rewriter) insert(text string) {
	r.out.WriteString(text)
	r.at.Line = 0
}

func (r *rewriter) moveTo(pos token.Position) {
	if pos.Line == r.at.Line && pos.Column >= r.at.Column {
		r.out.WriteString(strings.Repeat(" ", pos.Column-r.at.Column))
	} else {
		fmt.Fprintf(&r.out, " /*line %s:%d:%d*/", pos.Filename, pos.Line, pos.Column)
	}
	r.at = pos
}

func (r *rewriter) copy(l lexeme) {
	r.moveTo(l.pos)
	r.out.WriteString(l.text)
	r.at.Column += len(l.text)
	if strings.Contains(l.text, "\n") {
		r.at.Line = 0
	}
}

// file writes the whole cell. lead goes before its first statement.
func (r *rewriter) file(lead string) (isProgram bool, err error) {
	r.insert("package main;")
	spans := r.topLevelSpans()
	for _, span := range spans {
		if r.lexemes[span.from].kind == token.IMPORT {
			if err := r.span(span.from, span.to); err != nil {
				return false, err
			}
		}
	}
	inStatements := false
	for i, span := range spans {
		first := r.lexemes[span.from]
		if first.kind == token.IMPORT {
			continue
		}
		if first.kind == token.PACKAGE {
			if i > 0 || span.to-span.from != 3 || r.lexemes[span.from+1].text != "main" {
				return false, source.Errorf(first.pos, "the only package clause allowed is package main, at the start")
			}
			isProgram = true
			continue
		}
		isStatement := !r.isDeclaration(span.from)
		if isStatement && !inStatements {
			r.insert("func " + statementsFunc + "() {")
			r.moveTo(first.pos)
			r.insert(lead)
			lead = ""
		} else if !isStatement && inStatements {
			r.insert("};")
		}
		inStatements = isStatement
		if err := r.span(span.from, span.to); err != nil {
			return false, err
		}
	}
	if inStatements {
		r.insert("}")
	}
	return isProgram, nil
}

type span struct{ from, to int }

// topLevelSpans cuts after each semicolon outside brackets. That also cuts the headers of for and if,
// which is harmless: their pieces are statements and stay together.
func (r *rewriter) topLevelSpans() []span {
	var spans []span
	from := 0
	for i := 0; i < len(r.lexemes); i++ {
		if l := r.lexemes[i]; l.opens() {
			i = l.partner
		} else if l.kind == token.SEMICOLON {
			spans = append(spans, span{from, i + 1})
			from = i + 1
		}
	}
	return spans
}

func (r *rewriter) isDeclaration(i int) bool {
	switch r.lexemes[i].kind {
	case token.TYPE, token.CONST:
		return true
	case token.FUNC:
		next := r.lexemes[i+1]
		if next.kind != token.LPAREN {
			return true
		}
		after := r.lexemes[next.partner+1:]
		if after[0].kind != token.IDENT {
			return false
		}
		// A generic method has parameters after its square brackets. A literal with a generic result has its body there.
		following := after[1]
		if following.kind == token.LBRACK {
			following = r.lexemes[following.partner+1]
		}
		return following.kind == token.LPAREN
	}
	return false
}

func (r *rewriter) span(from, to int) error {
	for i := from; i < to; i++ {
		l := r.lexemes[i]
		if l.kind == arrow {
			return source.Errorf(l.pos, "=> needs a name or a list in brackets before it").
				WithHint("write x => … or (a, b) => …")
		}
		if r.startsStructValue(i) {
			end, err := r.structValue(i)
			if err != nil {
				return err
			}
			i = end - 1
			continue
		}
		arrowAt := r.arrowAfterParameters(i)
		if arrowAt < 0 {
			r.copy(l)
			continue
		}
		end, err := r.lambda(i, arrowAt)
		if err != nil {
			return err
		}
		i = end - 1
	}
	return nil
}

// arrowAfterParameters returns the index of the arrow if a lambda starts at i, else -1.
func (r *rewriter) arrowAfterParameters(i int) int {
	switch r.lexemes[i].kind {
	case token.LPAREN:
		i = r.lexemes[i].partner
	case token.IDENT:
	default:
		return -1
	}
	if r.lexemes[i+1].kind != arrow {
		return -1
	}
	return i + 1
}

// lambda writes the lambda that starts at from, and returns the index after it.
func (r *rewriter) lambda(from, arrowAt int) (end int, err error) {
	if from == 0 || r.lexemes[from-1].kind != token.LPAREN && r.lexemes[from-1].kind != token.COMMA {
		return 0, outsideCall(r.lexemes[from].pos)
	}
	body := arrowAt + 1
	end = r.endOfArgument(body)
	if end == body {
		return 0, source.Errorf(r.lexemes[arrowAt].pos, "=> has no body after it")
	}
	lambda := &Lambda{IsExpr: r.lexemes[body].kind != token.LBRACE}
	lambda.Params, err = r.parameters(from)
	if err != nil {
		return 0, err
	}
	r.moveTo(r.lexemes[from].pos)
	r.insert(fmt.Sprintf("%s(%d,", lambdaFunc, len(r.lambdas)))
	r.lambdas = append(r.lambdas, lambda)
	r.moveTo(r.lexemes[from].pos)
	r.insert("func(")
	for _, l := range r.lexemes[from:arrowAt] {
		if l.kind == token.IDENT {
			r.copy(l)
			r.insert(" " + abi.Mark + ",")
		}
	}
	r.insert(")")
	if lambda.IsExpr {
		r.moveTo(r.lexemes[body].pos)
		r.insert("{")
		r.moveTo(r.lexemes[body].pos)
		r.insert("return")
	}
	if err := r.span(body, end); err != nil {
		return 0, err
	}
	if lambda.IsExpr {
		r.insert("}")
	}
	r.insert(")")
	// Go wants a comma before a closing bracket on a new line, but after a lambda it may be left out.
	if r.lexemes[end].isNewline() && end+1 < len(r.lexemes) && r.lexemes[end+1].kind == token.RPAREN {
		end++
	}
	return end, nil
}

func (r *rewriter) endOfArgument(i int) int {
	for ; ; i++ {
		if l := r.lexemes[i]; l.opens() {
			i = l.partner
		} else if l.closes() || l.kind == token.COMMA || l.kind == token.SEMICOLON {
			return i
		}
	}
}

func (r *rewriter) parameters(i int) ([]*Pattern, error) {
	if r.lexemes[i].kind == token.IDENT {
		return []*Pattern{{}}, nil
	}
	var patterns []*Pattern
	end := r.lexemes[i].partner
	for i++; i < end; i++ {
		pattern := &Pattern{}
		switch l := r.lexemes[i]; l.kind {
		case token.IDENT:
		case token.LPAREN:
			parts, err := r.parameters(i)
			if err != nil {
				return nil, err
			}
			if len(parts) != 2 {
				return nil, source.Errorf(l.pos, "a Pair has two parts, not %d", len(parts))
			}
			pattern.Key, pattern.Value = parts[0], parts[1]
			i = l.partner
		default:
			return nil, badParameter(l)
		}
		patterns = append(patterns, pattern)
		i++
		if i < end && r.lexemes[i].kind != token.COMMA {
			return nil, badParameter(r.lexemes[i])
		}
	}
	return patterns, nil
}

func badParameter(l lexeme) error {
	return source.Errorf(l.pos, "the parameters of a lambda are names only; their types come from the call").
		WithHint("to give types, write a function literal: func(x int) int { return … }")
}

func outsideCall(pos token.Position) error {
	return source.Errorf(pos, "a lambda can only be an argument of a call, which gives its types").
		WithHint("elsewhere write a function literal: func(x int) int { return … }")
}
