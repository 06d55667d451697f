package render

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ferro/ferro/internal/termtext"
)

const (
	echoRows  = 10
	indent    = "  "
	shortItem = 20 // A list of items up to this wide reads well as running text.
)

// Echo prints the value of a cell. Without a terminal, when width is nil or returns 0, it is the same as Value. On a
// terminal, records or long items that do not fit in a line get a line each, and the text then starts with a line
// break.
func Echo(v reflect.Value, limit int, width func() int) string {
	if width == nil || width() == 0 {
		return Value(v, limit)
	}
	text := Cell(v, limit)
	if v.Kind() == reflect.String && text == "" {
		return `""`
	}
	printsItself := (&printer{style: style{useMethods: true}}).printsItself(v)
	switch {
	case printsItself:
	case v.Kind() == reflect.String && strings.Contains(strings.TrimSuffix(v.String(), "\n"), "\n"):
		return echoLines(v.String(), width()-len(indent)-1)
	case v.Type() == reflect.TypeFor[[]byte]() && isText(v.Bytes()[:min(v.Len(), limit)]):
		return Data(reflect.ValueOf(string(v.Bytes()[:min(v.Len(), limit+1)])), limit)
	}
	if termtext.Width(text) <= width()*3/4 || v.Kind() != reflect.Slice || v.Len() == 0 || printsItself {
		return text
	}
	rows, room := v.Slice(0, min(v.Len(), echoRows)), width()-len(indent)-1
	columns := columnsOf(rows.Type().Elem(), "", nil)
	if len(columns) == 1 && termtext.Width(Cell(rows, limit)) <= shortItem*rows.Len() {
		return text
	}
	lines := strings.Split(strings.TrimSuffix(Table(rows, room), "\n"), "\n")
	if len(columns) == 1 {
		lines = lines[2:]
	}
	for i, line := range lines {
		lines[i] = termtext.Fit(line, room)
	}
	if rows.Len() < v.Len() {
		lines = append(lines, fmt.Sprintf("%s (len %d)", ellipsis, v.Len()))
	}
	return "\n" + indent + strings.Join(lines, "\n"+indent)
}

// echoLines shows the first lines of a text, each cut to fit.
func echoLines(text string, room int) string {
	var out strings.Builder
	shown := 0
	for line := range strings.Lines(text) {
		shown++
		if shown > 2*echoRows {
			return fmt.Sprintf("%s\n%s%s (len %d)", &out, indent, ellipsis, len(text))
		}
		line = Value(reflect.ValueOf(strings.TrimSuffix(line, "\n")), 4*max(room, 1))
		out.WriteString(strings.TrimRight("\n"+indent+termtext.Fit(line, max(room, 1)), " "))
	}
	return out.String()
}

// isText reports whether data is printable UTF-8. Its last character may be cut short.
func isText(data []byte) bool {
	data = bytes.TrimRight(data, string(utf8.RuneError))
	return len(data) > 0 && !bytes.ContainsFunc(data, func(r rune) bool {
		return r == utf8.RuneError || !unicode.IsPrint(r) && r != '\n' && r != '\r' && r != '\t'
	})
}
