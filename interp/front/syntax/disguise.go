package syntax

import (
	"cmp"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ferro/ferro/interp/front/abi"
)

// gofmt does not know ferro's additions to Go, so each is disguised as the Go on the right while it is formatted.
// The names cannot clash with a user's, because they hold abi.Mark.
//
//	x => value        expressionName{value}    A literal, unlike a function, is never broken into more lines.
//	x => { … }        func(blockName) { … }
//	struct{A: 1}      recordName{A: 1}
//	a ⏎ .Op           a. ⏎ leadingDotOp
const (
	expressionName = abi.Mark + "e"
	blockName      = abi.Mark + "b"
	recordName     = abi.Mark + "r"
	leadingDot     = abi.Mark + "_"
)

// edit replaces the bytes from one offset to another.
type edit struct {
	from, to int
	text     string
}

func applyEdits(content string, edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(content[done:e.from] + e.text)
		done = e.to
	}
	return out.String() + content[done:]
}

// endIn returns the offset after l. The scanner drops carriage returns from a raw string, so its text may be shorter.
func (l lexeme) endIn(content string) int {
	if inside, isRaw := strings.CutPrefix(content[l.pos.Offset:], "`"); isRaw {
		return l.pos.Offset + strings.IndexByte(inside, '`') + len("``")
	}
	return l.pos.Offset + len(l.text)
}

// disguise returns content as Go, and the head of each lambda in order, such as "(a, b) =>".
func disguise(content string) (plain string, heads []string) {
	r := &rewriter{lexemes: lexValid(content)}
	var edits []edit
	insertAfter := func(i int, text string) {
		end := r.lexemes[i].endIn(content)
		edits = append(edits, edit{end, end, text})
	}
	for i := 0; i < len(r.lexemes); i++ {
		l := r.lexemes[i]
		arrowAt := r.arrowAfterParameters(i)
		switch {
		case arrowAt >= 0:
			heads = append(heads, headOf(content, r.lexemes[i:arrowAt+1]))
			body, end := r.lexemes[arrowAt+1], r.endOfArgument(arrowAt+1)
			head := edit{l.pos.Offset, r.lexemes[arrowAt].endIn(content), "func(" + blockName + ")"}
			if body.kind != token.LBRACE {
				head.text = expressionName + "{"
				insertAfter(end-1, "}")
			} else {
				// Go wants the brace on the line of its function, so it moves ahead of any comment.
				head.text += " {"
				edits = append(edits, edit{body.pos.Offset, body.pos.Offset + 1, ""})
			}
			if r.lexemes[end].isNewline() {
				insertAfter(end-1, ",")
			}
			edits = append(edits, head)
			i = arrowAt
		case r.startsStructValue(i):
			if closing := r.lexemes[i+1].partner; r.lexemes[closing-1].isNewline() {
				insertAfter(closing-2, ",")
			}
			edits = append(edits, edit{l.pos.Offset, l.endIn(content), recordName})
		case l.kind == token.PERIOD && strings.Contains(content[r.lexemes[i-1].endIn(content):l.pos.Offset], "\n"):
			insertAfter(i-1, " .") // The blank keeps it from joining a number.
			edits = append(edits, edit{l.pos.Offset, l.pos.Offset + 1, ""})
			if name := r.lexemes[i+1]; name.kind == token.IDENT {
				edits = append(edits, edit{name.pos.Offset, name.pos.Offset, leadingDot})
			}
		}
	}
	return applyEdits(content, edits), heads
}

// headOf spaces a lambda's parameters and arrow as gofmt would. One that holds a comment is left as it is.
func headOf(content string, lexemes []lexeme) string {
	written := content[lexemes[0].pos.Offset:lexemes[len(lexemes)-1].endIn(content)]
	if strings.Contains(written, "/") {
		return written
	}
	var head string
	for _, l := range lexemes {
		head += l.text
	}
	return strings.NewReplacer(",)", ")", ",", ", ", "=>", " =>").Replace(head)
}

// scanned is a token or a comment of formatted Go.
type scanned struct {
	kind     token.Token
	text     string
	from, to int
}

func scanAll(content string) (tokens []scanned) {
	file := token.NewFileSet().AddFile("", -1, len(content))
	var s scanner.Scanner
	s.Init(file, []byte(content), nil, scanner.ScanComments)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if text != "\n" {
			text = cmp.Or(text, kind.String())
			tokens = append(tokens, scanned{kind, text, file.Offset(pos), file.Offset(pos) + len(text)})
		}
	}
	return tokens
}

// undisguise is the inverse of disguise, for text that gofmt has laid out.
func undisguise(formatted string, heads []string) string {
	tokens := scanAll(formatted)
	code := slices.DeleteFunc(slices.Clone(tokens), func(t scanned) bool { return t.kind == token.COMMENT })
	var edits []edit
	var endsLambda []bool // for each brace that is open
	for i, t := range code {
		switch {
		case t.kind == token.LBRACE:
			endsLambda = append(endsLambda, i > 0 && code[i-1].text == expressionName)
		case t.kind == token.RBRACE:
			if last := len(endsLambda) - 1; endsLambda[last] {
				edits = append(edits, edit{t.from, t.to, ""})
			}
			endsLambda = endsLambda[:len(endsLambda)-1]
		case t.text == expressionName:
			head := heads[0]
			if next := formatted[code[i+1].to]; next != '\n' && next != ' ' {
				head += " "
			}
			edits, heads = append(edits, edit{t.from, code[i+1].to, head}), heads[1:]
		case t.text == blockName:
			edits, heads = append(edits, edit{code[i-2].from, code[i+1].to, heads[0]}), heads[1:]
		case t.text == recordName:
			edits = append(edits, edit{t.from, t.to, "struct"})
		case t.kind == token.IDENT && strings.HasPrefix(t.text, leadingDot):
			dot := code[i-1]
			codeEnd := len(strings.TrimRight(formatted[:dot.from], " "))
			edits = append(edits, edit{codeEnd, dot.to, ""}, edit{t.from, t.from + len(leadingDot), "."})
		}
	}
	return realignComments(formatted, applyEdits(formatted, edits))
}

// trailingComment is a comment at the end of a line of code.
type trailingComment struct {
	line, column int // Where it starts. The column is counted in characters.
	gap          edit
}

func trailingComments(content string) (comments []trailingComment) {
	line, counted := 0, 0
	for _, t := range scanAll(content) {
		if t.kind != token.COMMENT || !strings.HasPrefix(t.text, "//") {
			continue
		}
		line += strings.Count(content[counted:t.from], "\n")
		counted = t.from
		before := content[strings.LastIndexByte(content[:t.from], '\n')+1 : t.from]
		gap := edit{from: t.from - len(before) + len(strings.TrimRight(before, " ")), to: t.from}
		comments = append(comments, trailingComment{line, utf8.RuneCountInString(before), gap})
	}
	return comments
}

// realignComments aligns trailing comments again. gofmt aligned them for the disguised code, whose width may differ
// from that of the restored code.
func realignComments(disguised, restored string) string {
	was, now := trailingComments(disguised), trailingComments(restored)
	if len(was) != len(now) {
		return restored // The head of some lambda holds a comment.
	}
	codeWidth := func(c trailingComment) int { return c.column - (c.gap.to - c.gap.from) }
	isAfterCode := func(c trailingComment) bool { return c.gap.from < c.gap.to }
	var edits []edit
	for start := 0; start < len(now); {
		end, widest, moved := start, 0, false
		for ; end < len(now); end++ {
			if end > start && (was[end].line != was[end-1].line+1 || was[end].column != was[start].column) {
				break
			}
			widest = max(widest, codeWidth(now[end]))
			moved = moved || now[end].column != was[end].column
		}
		for _, c := range now[start:end] {
			if moved && isAfterCode(c) {
				edits = append(edits, edit{c.gap.from, c.gap.to, strings.Repeat(" ", widest+1-codeWidth(c))})
			}
		}
		start = end
	}
	return applyEdits(restored, edits)
}
