package syntax

import (
	"go/format"
	"go/token"
	"strings"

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

// formatMixture formats Go whose top level may mix imports, declarations and statements. The formatter takes a list of
// any one of those, so each run of them is formatted by itself.
func formatMixture(content string) (string, error) {
	if whole, err := formatSection(content); err == nil {
		return whole, nil
	}
	var out strings.Builder
	for i, section := range sections(content) {
		formatted, err := formatSection(section)
		if err != nil {
			return "", err
		}
		blanks := section[:len(section)-len(strings.TrimLeft(section, " \t\r\n"))]
		if i > 0 && strings.Contains(blanks, "\n") {
			out.WriteByte('\n')
		}
		out.WriteString(formatted)
	}
	return out.String(), nil
}

func formatSection(section string) (string, error) {
	// The formatter would keep the blanks around a list that is not a whole file, and indent by them.
	section = strings.TrimSpace(section)
	if section == "" {
		return "", nil
	}
	// It also puts a wrapper on the first line, which would upset the indentation if that line had code.
	formatted, err := format.Source([]byte("\n" + section + "\n"))
	return strings.TrimLeft(string(formatted), "\n"), err
}

// sections cuts content wherever an import, a declaration or a statement follows one of the others.
// A comment stays with the code on its line, or else with the code below it.
func sections(content string) (cut []string) {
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
			cut = append(cut, content[start:end])
			start = end
		}
	}
	return append(cut, content[start:])
}

// endOfLine returns the offset after the line that semicolon ends. It is that of next if they share a line, or if a
// general comment between them may span that line's end.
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

// lexValid scans text that has been parsed once already.
func lexValid(content string) []lexeme {
	lexemes, _ := lex(&source.Text{Content: content})
	return lexemes
}
