package lsp

import (
	"regexp"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/complete"
)

// Completion and signature help are asked for in the middle of typing, when the document seldom parses. So they look
// at the text before the cursor, as the prompt does, together with the declarations after it.

// laterDeclaration matches a type, a function or a constant that starts a line, in text that is laid out as usual.
var laterDeclaration = regexp.MustCompile(
	`(?m)^(?:type|func|const) (?:.*[{(]\r?\n(?:(?:[ \t].*|\r?)\n)*[})]|.*[^{(\s])`)

// leadingClause matches what only the very start of a script may have.
var leadingClause = regexp.MustCompile(`\A#!|(?m)^package main\b`)

// typed returns the code that leads up to a position, and a session that has what the document imports.
func (s *server) typed(d *document, at position) (*interp.Session, string) {
	before, after := d.text.cut(at)
	_, laterLines, _ := strings.Cut(after, "\n")
	declarations := strings.Join(laterDeclaration.FindAllString(laterLines, -1), "\n")
	session := interp.New(s.options)
	session.ImportFor(d.path, d.text.String())
	return session, declarations + "\n" + leadingClause.ReplaceAllString(before, "//")
}

func (s *server) complete(d *document, at position) []completionItem {
	session, code := s.typed(d, at)
	defer session.Close()
	start, candidates := complete.Code(session, code)
	line, column := d.text.columnOf(at)
	replaced := span{d.text.positionOf(line, column-(len(code)-start)), at}
	items := []completionItem{}
	for _, c := range candidates {
		// Editors add brackets in their own ways.
		name := strings.TrimRight(c.Text, "([")
		items = append(items, completionItem{Label: name, Detail: c.Detail, TextEdit: textEdit{replaced, name}})
	}
	return items
}

func (s *server) signatureHelp(d *document, at position) *signatureHelp {
	session, code := s.typed(d, at)
	defer session.Close()
	call := complete.Call(session, code)
	if call == nil {
		return nil
	}
	found := signature{Label: call.Signature, Documentation: call.Doc, Parameters: []parameter{}}
	for _, label := range call.Parameters {
		found.Parameters = append(found.Parameters, parameter{label})
	}
	return &signatureHelp{Signatures: []signature{found}, ActiveParameter: call.Argument}
}
