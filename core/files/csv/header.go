package csv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// Separators are the ones that files commonly use, spelled as the sep option takes them.
var Separators = []string{",", ";", `\t`, "|"}

// readHeader reads up to the first record.
func (r *Reader) readHeader(s *Schema, source *lines.Source) error {
	for i := 0; i < r.SkipRows && r.scanner.More(); i++ {
		r.scanner.Next()
	}
	if r.Header {
		if err := r.nextFilled(); err != nil {
			return err
		}
		r.header = slices.Clone(r.cells)
		if !r.Given("ignoreLeadingWhiteSpace") && r.spaced() {
			r.reread(func(set *option.Set) { set.TrimLeft = true })
		}
	}
	if s.Columns == nil {
		return nil
	}
	missing, err := r.bind(s, source.Name)
	if sep := r.sepOf(r.raw, missing); missing != nil && sep != "" && !r.Given("sep") {
		// A header that names every column by another separator can mean nothing else.
		r.reread(func(set *option.Set) { set.Sep = unescaped(sep) })
		missing, err = r.bind(s, source.Name)
	}
	if missing != nil {
		bad := r.malformed("no column for %s; the header has %s",
			strings.Join(missing, ", "), column.Excerpt(fmt.Sprintf("%q", r.header)))
		bad.Reason, bad.Fatal = bad.Reason+r.likelyCause(source, missing), true
		return bad
	}
	return err
}

// spaced reports whether the header has a space after every separator, as a typed file does in all its rows.
func (r *Reader) spaced() bool {
	for i := 1; i < len(r.cells); i++ {
		if !strings.HasPrefix(r.cells[i], " ") || r.isQuoted(i) {
			return false
		}
	}
	return len(r.cells) > 1
}

// reread changes the options for this file, unless the header is then no whole record.
func (r *Reader) reread(change func(*option.Set)) {
	set := *r.Set
	change(&set)
	changed := tokenizer{Set: &set}
	if changed.feed(r.raw, ""); !changed.open {
		r.tokenizer, r.header = changed, slices.Clone(changed.cells)
	}
}

// bind matches the schema's columns to cells and folders, and returns the names of those that have neither.
func (r *Reader) bind(s *Schema, path string) (missing []string, err error) {
	r.fields, r.folders, r.keepBlank = []field{}, nil, true
	for _, c := range s.Columns {
		cell, err := column.Find(r.header, c.Name)
		if err != nil {
			return nil, r.fatal(err.Error())
		}
		if cell < 0 {
			set, err := column.FromFolder(path, c, s.options)
			if err != nil {
				return nil, err
			} else if set != nil {
				r.folders = append(r.folders, set)
				continue
			}
		}
		switch {
		case r.header == nil:
			cell = len(r.fields)
		case cell < 0 && c.Optional:
			continue
		case cell < 0:
			missing = append(missing, c.Name)
		}
		r.fields = append(r.fields, newField(c, cell, s))
		r.keepBlank = r.keepBlank && column.IsNullable(c.Type)
	}
	return missing, nil
}

// likelyCause may read on, since the reader is not used again.
func (r *Reader) likelyCause(source *lines.Source, missing []string) string {
	switch first := r.raw; {
	case strings.HasPrefix(first, "PAR1"):
		return "; this looks like a Parquet file"
	case strings.HasPrefix(first, "PK\x03\x04"):
		return "; this looks like a spreadsheet or a zip archive, so save it as CSV first"
	case strings.HasPrefix(first, "\x1f\x8b"):
		return "; this looks like gzip, so end its name with .gz"
	case strings.HasPrefix(first, `{"`):
		return "; this looks like JSON"
	case strings.Contains(first, "\x00"):
		return `; it looks like UTF-16, so give "encoding=UTF-16LE" or "encoding=UTF-16BE"`
	case !utf8.ValidString(first):
		return fmt.Sprintf("; it %v", column.ErrNotUTF8)
	case r.sepOf(first, missing) != "" && r.sepHint(first) != "":
		return r.sepHint(first)
	}
	fallback := `; name the field as its column, tag it csv:"column", or give "header=false" if the first line is data`
	if len(r.header) == 1 {
		fallback = cmp.Or(r.sepHint(r.raw), fallback)
	}
	const searched = 30
	first, err := source.LineAt(r.offset)
	for skipped := first; skipped < first+searched && err == nil; skipped++ {
		line, _, _ := r.scanner.Next()
		if sep := r.sepOf(line, missing); sep != "" {
			hint := fmt.Sprintf(`; the header seems to be line %d, so give "skipRows=%d"`, skipped+1, skipped)
			if unescaped(sep) != r.Sep {
				hint += fmt.Sprintf(` and "sep=%s"`, sep)
			}
			return hint
		}
	}
	return fallback
}

// sepOf returns the separator by which a line names all the columns, if there is one.
func (r *Reader) sepOf(line string, names []string) string {
	line = strings.ReplaceAll(line, `"`, "")
	for _, sep := range append([]string{r.Sep}, Separators...) {
		cells := strings.Split(line, unescaped(sep))
		if !slices.ContainsFunc(names, func(name string) bool { i, _ := column.Find(cells, name); return i < 0 }) {
			return sep
		}
	}
	return ""
}

// sepHint names a separator that is commoner in the line than the one in use.
func (r *Reader) sepHint(line string) string {
	if sep := LikelySep(line); strings.Count(line, unescaped(sep)) > strings.Count(line, r.Sep) {
		return fmt.Sprintf(`; its separator seems to be another, so give "sep=%s"`, sep)
	}
	return ""
}

// LikelySep returns the one of Separators that a line has most of outside quotes.
func LikelySep(line string) string {
	var outside strings.Builder
	for i, part := range strings.Split(line, `"`) {
		if i%2 == 0 {
			outside.WriteString(part)
		}
	}
	return slices.MaxFunc(Separators, func(a, b string) int {
		return strings.Count(outside.String(), unescaped(a)) - strings.Count(outside.String(), unescaped(b))
	})
}

func unescaped(sep string) string { return strings.ReplaceAll(sep, `\t`, "\t") }
