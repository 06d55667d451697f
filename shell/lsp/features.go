package lsp

import (
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/front/syntax"
)

func (d *document) diagnostics() []diagnostic {

	all := []diagnostic{}
	for _, found := range d.analyze().Diagnostics {
		each := diagnostic{Severity: severityError, Source: "ferro", Message: found.Message}
		if found.IsWarning {
			each.Severity = severityWarning
		}
		// A fault in an imported file is shown at the top of this one, with its own place.
		if place := found.Place(); place != nil && place.File == d.path {
			each.Range = d.extentAt(place)
		} else if place != nil {
			each.Message = place.String() + ": " + each.Message
		}
		for _, detail := range found.Details {
			if detail.Text != "" {
				each.Message += "\n" + detail.Label + ": " + detail.Text
			}
		}
		all = append(all, each)
	}
	return all
}

// extentAt is the word or the character at a place, or its whole line if it has no column.
func (d *document) extentAt(place *interp.Place) span {
	rest := place.Code[min(max(place.Column-1, 0), len(place.Code)):]
	if place.Column > 0 {
		afterWord := strings.TrimLeftFunc(rest, isWordCharacter)
		_, first := utf8.DecodeRuneInString(rest)
		rest = rest[:max(len(rest)-len(afterWord), first)]
	}
	start := max(place.Column, 1)
	return span{d.text.positionOf(place.Line, start), d.text.positionOf(place.Line, start+len(rest))}
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func (d *document) hover(at position) *hover {
	line, column := d.text.columnOf(at)
	symbol := d.analyze().SymbolAt(line, column)
	if symbol == nil {
		return nil
	}
	return &hover{
		Contents: markup{"markdown", strings.TrimSpace("```go\n" + symbol.Declaration + "\n```\n\n" + symbol.Doc)},
		Range:    span{d.text.positionOf(line, symbol.Column), d.text.positionOf(line, symbol.EndColumn)},
	}
}

func (d *document) definition(at position) *location {
	symbol := d.analyze().SymbolAt(d.text.columnOf(at))
	if symbol == nil || symbol.Definition == nil {
		return nil
	}
	place, uri, text := symbol.Definition, d.uri, d.text
	if place.File != d.path {
		path, _ := filepath.Abs(place.File)
		content, err := os.ReadFile(path)
		if err != nil {
			return nil
		}
		uri, text = uriOf(path), splitLines(string(content))
	}
	end := place.Column + symbol.EndColumn - symbol.Column
	return &location{uri, span{text.positionOf(place.Line, place.Column), text.positionOf(place.Line, end)}}
}

// format leaves alone a document that does not parse, whose diagnostics already say why.
func (d *document) format() []textEdit {
	content := d.text.String()
	formatted, err := syntax.Format(new(source.Set).Add(d.path, content))
	if err != nil || formatted == content {
		return []textEdit{}
	}
	return []textEdit{{span{End: d.text.end()}, formatted}}
}
