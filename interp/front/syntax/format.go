package syntax

import (
	"go/format"
	"go/token"
	"strings"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
)

// Format is gofmt for scripts. It writes each of ferro's own forms as a piece of Go that gofmt lays out in the same
// way, runs gofmt, and puts the forms back. Plain Go has none of them, so its result is exactly gofmt's.
func Format(text *source.Text) (string, error) {
	if _, err := Parse(text, ""); err != nil {
		return "", err
	}
	shebang, content := cutShebang(text.Content)
	plain, heads := disguise(content)
	formatted, err := formatMixture(plain)
	if err != nil {
		return "", source.Errorf(token.Position{}, "cannot format %s: %v", text.Name, err)
	}
	return shebang + undisguise(formatted, heads), nil
}

func cutShebang(content string) (line, rest string) {
	if !strings.HasPrefix(content, "#!") {
		return "", content
	}
	line, rest, _ = strings.Cut(content, "\n")
	return strings.TrimSpace(line) + "\n", rest
}

// formatMixture formats Go whose top level may mix imports, declarations and statements.
// Each run of one of those is formatted by itself.
func formatMixture(content string) (string, error) {
	if file, err := format.Source([]byte(content)); err == nil && startsWithPackage(content) {
		return string(file), nil
	}
	var out strings.Builder
	for i, s := range sections(content) {
		formatted, err := s.format()
		if err != nil {
			return "", err
		}
		blanks := s.text[:len(s.text)-len(strings.TrimLeft(s.text, " \t\r\n"))]
		if i > 0 && strings.Contains(blanks, "\n") {
			out.WriteByte('\n')
		}
		out.WriteString(formatted)
	}
	return out.String(), nil
}

func startsWithPackage(content string) bool {
	lexemes := lexValid(content)
	return len(lexemes) > 0 && lexemes[0].kind == token.PACKAGE
}

// section is a run of statements, or else of declarations.
type section struct {
	text          string
	hasStatements bool
}

// format makes a whole file of the section, formats that, and takes the section out again.
// The formatter does take parts of files, but it indents them wrongly beside comments.
func (s section) format() (string, error) {
	text := strings.TrimSpace(s.text)
	head, tail := "package p\n\n", ""
	switch {
	case text == "":
		return "", nil
	case s.hasStatements:
		head, tail = head+"func _() {\n", "}\n"
	case startsWithPackage(text):
		head = ""
	}
	file, err := format.Source([]byte(head + text + "\n" + tail))
	if err != nil {
		return "", err
	}
	formatted := strings.TrimSuffix(strings.TrimPrefix(string(file), head), tail)
	if s.hasStatements {
		return outdent(formatted), nil
	}
	return formatted, nil
}

// outdent takes one tab from the start of each line, unless that is inside a raw string.
func outdent(code string) string {
	var out strings.Builder
	code, done := "\n"+code, 0
	for _, t := range scanAll(code) {
		if t.kind == token.STRING {
			out.WriteString(strings.ReplaceAll(code[done:t.from], "\n\t", "\n") + t.text)
			done = t.to
		}
	}
	out.WriteString(strings.ReplaceAll(code[done:], "\n\t", "\n"))
	return strings.TrimLeft(out.String(), "\n")
}

// sections cuts content wherever an import, a declaration or a statement follows one of the others.
// A comment stays with the code on its line, or else with the code below it.
func sections(content string) (cut []section) {
	r := &rewriter{lexemes: lexValid(content)}
	kindAt := func(i int) token.Token {
		switch kind := r.lexemes[i].kind; {
		case kind == token.PACKAGE || kind == token.IMPORT:
			return token.IMPORT
		case r.isDeclaration(i):
			return token.FUNC
		}
		return token.VAR
	}
	start, spans := 0, r.topLevelSpans()
	for i := 1; i < len(spans); i++ {
		if kindAt(spans[i].from) != kindAt(spans[i-1].from) {
			end := endOfLine(content, r.lexemes[spans[i].from-1], r.lexemes[spans[i].from])
			cut = append(cut, section{content[start:end], kindAt(spans[i-1].from) == token.VAR})
			start = end
		}
	}
	hasStatements := len(spans) > 0 && kindAt(spans[len(spans)-1].from) == token.VAR
	return append(cut, section{content[start:], hasStatements})
}

// endOfLine returns the offset after the line that semicolon ends. It returns the offset of next instead if the two are
// on one line, or if a /* comment */ between them may span the line's end.
func endOfLine(content string, semicolon, next lexeme) int {
	between := content[semicolon.pos.Offset:next.pos.Offset]
	line, _, found := strings.Cut(between, "\n")
	closes := strings.Index(between, "*/")
	opens := strings.Index(between, "/*")
	if !found || closes >= 0 && (opens < len(line) || opens > closes) {
		return next.pos.Offset
	}
	return semicolon.pos.Offset + len(line) + 1
}

// lexValid scans text that has been parsed once already, and that may have been disguised since.
func lexValid(content string) []lexeme {
	unmarked := strings.ReplaceAll(content, abi.Mark, strings.Repeat("_", len(abi.Mark)))
	lexemes, _ := lex(&source.Text{Content: unmarked})
	return lexemes
}
