package lsp

import (
	"context"
	"net/url"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/ferro/ferro/interp"
)

// document is one version of a file that is open in the editor. An edit makes a new one.
type document struct {
	uri, path string
	text      lines
	// analyze checks it the first time that it is called.
	analyze func() *interp.Analysis
}

func (s *server) newDocument(ctx context.Context, uri, content string) *document {
	d := &document{uri: uri, path: uri, text: splitLines(content)}
	if parsed, err := url.Parse(uri); err == nil && parsed.Scheme == "file" {
		d.path = parsed.Path
	}
	// Each version has a new session, so that the edits of imported files count and old text is freed.
	d.analyze = sync.OnceValue(func() *interp.Analysis {
		session := interp.New(s.options)
		defer session.Close()
		return session.Analyze(ctx, d.path, content)
	})
	return d
}

func uriOf(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// lines is a text cut after each line feed. It converts between the protocol's positions and Go's, which count
// lines and bytes from 1.
type lines []string

func splitLines(content string) lines { return strings.SplitAfter(content, "\n") }

func (l lines) String() string { return strings.Join(l, "") }

// positionOf converts from a line and a column. Those that lie outside the text are moved into it.
func (l lines) positionOf(line, column int) position {
	line = min(max(line, 1), len(l))
	text := strings.TrimRight(l[line-1], "\r\n")
	before := text[:min(max(column-1, 0), len(text))]
	return position{line - 1, len(utf16.Encode([]rune(before)))}
}

// columnOf is the inverse of positionOf.
func (l lines) columnOf(at position) (line, column int) {
	line = min(max(at.Line, 0), len(l)-1) + 1
	text := strings.TrimRight(l[line-1], "\r\n")
	units := 0
	for offset, r := range text {
		if units >= at.Character {
			return line, offset + 1
		}
		units += utf16.RuneLen(r)
	}
	return line, len(text) + 1
}

// cut returns the text before a position, and the text after it.
func (l lines) cut(at position) (before, after string) {
	line, column := l.columnOf(at)
	return l[:line-1].String() + l[line-1][:column-1], l[line-1][column-1:] + l[line:].String()
}

func (l lines) end() position { return l.positionOf(len(l), len(l[len(l)-1])+1) }
