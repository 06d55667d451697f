package files

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/parquet"
)

// comparedRecords is how many JSON records are looked at, since each may leave out keys.
const comparedRecords = 100

// compareColumns takes an existing file of the save's own format. Names match as they do for readers.
func (n newFiles) compareColumns(old *openPiece) (*mismatch, error) {
	switch n.Format {
	case CSV:
		return n.compareCSV(old)
	case JSON:
		return n.compareJSON(old)
	case Parquet:
		return n.compareParquet(old)
	case Object:
		layout, fits, err := newObjectDecoder(old, n.Elem).readHeader()
		if err == nil && !fits {
			return &mismatch{"holds " + layout, "writes " + n.Elem.Layout()}, nil
		}
		return nil, err
	}
	return nil, nil
}

func columnMismatch(old, own string) *mismatch {
	return &mismatch{"has the columns " + printable(column.Excerpt(old)), "has " + own}
}

// compareCSV counts the order of columns and the separator too, because other tools go by the first file's header.
func (n newFiles) compareCSV(old *openPiece) (*mismatch, error) {
	first, err := firstLines(old, 1)
	if err != nil || len(first) == 0 || n.columns == nil { // a []string has no columns until it has rows
		return nil, err
	}
	quote, own := string(n.options.Quote), strings.Join(column.Names(n.columns), n.options.Sep)
	fold := func(line string) string { return column.Fold(strings.ReplaceAll(line, quote, "")) }
	ownFirstLine, _, _ := strings.Cut(own, "\n")
	sameHeader := fold(first[0]) == fold(ownFirstLine)
	switch {
	case n.options.Header && !sameHeader:
		return columnMismatch(first[0], own), nil
	case n.options.Header:
		return nil, nil
	case sameHeader:
		return &mismatch{"has a header in each file", `has "header=false"`}, nil
	}
	// The stretches between quotes lie outside and inside cells by turns. An even number means that the record goes on.
	cells, stretches := 1, strings.Split(first[0], quote)
	for i := 0; i < len(stretches); i += 2 {
		cells += strings.Count(stretches[i], n.options.Sep)
	}
	if cells != len(n.columns) && len(stretches)%2 == 1 && n.options.Escape == n.options.Quote {
		return &mismatch{fmt.Sprintf("has rows of %d cells", cells), "has the columns " + own}, nil
	}
	return nil, nil
}

// compareJSON lets the old records lack a key whose field may be missing, since writers leave such keys out.
func (n newFiles) compareJSON(old *openPiece) (*mismatch, error) {
	if !column.Saving.IsRecord(n.Elem.Reflect) || column.Saving.IsJSON(n.Elem.Reflect) {
		return nil, nil
	}
	records, err := firstLines(old, comparedRecords)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	own := column.Names(n.columns)
	keys := map[string]json.RawMessage{}
	for _, record := range records {
		if json.Unmarshal([]byte(record), &keys) != nil && len(keys) == 0 {
			return &mismatch{"holds lines that are not JSON objects", "has the columns " + strings.Join(own, ", ")}, nil
		}
	}
	found := slices.Sorted(maps.Keys(keys))
	unknown := slices.ContainsFunc(found, func(key string) bool { return !hasName(own, key) })
	missing := slices.ContainsFunc(n.columns, func(c column.Column) bool {
		return !mayBeAbsent(c) && !hasName(found, c.Name)
	})
	if unknown || missing {
		return columnMismatch(strings.Join(found, ", "), strings.Join(own, ", ")), nil
	}
	return nil, nil
}

func hasName(names []string, name string) bool {
	i, err := column.Find(names, name)
	return i >= 0 || err != nil
}

func mayBeAbsent(c column.Column) bool {
	_, nullable := column.AsNullable(c.Type)
	return nullable || c.Optional ||
		slices.Contains([]reflect.Kind{reflect.Slice, reflect.Map, reflect.Interface}, c.Type.Kind())
}

func firstLines(piece *openPiece, most int) (found []string, _ error) {
	scanner, err := piece.Scan(0, lines.NoEnd)
	if err != nil {
		return nil, err
	}
	for len(found) < most && scanner.More() {
		if line, _, _ := scanner.Next(); strings.TrimSpace(line) != "" {
			found = append(found, line)
		}
	}
	return found, scanner.Err()
}

// compareParquet counts the type of each column, but not its place or whether it may be null.
func (n newFiles) compareParquet(old *openPiece) (*mismatch, error) {
	existing, err := parquet.Open(old.File, old.Size, old.Name)
	if err != nil {
		return nil, err
	}
	content, err := n.layout.empty()
	if err != nil {
		return nil, err
	}
	own, err := parquet.Open(bytes.NewReader(content), int64(len(content)), "the new file")
	if err != nil {
		return nil, err
	}
	a, b := describeParts(existing.Shape), describeParts(own.Shape)
	if column.Fold(a) != column.Fold(b) {
		return columnMismatch(a, b), nil
	}
	return nil, nil
}

// describeParts spells out what a record, list or map holds, with a record's fields in the order of their names.
func describeParts(shape *parquet.Shape) string {
	var parts []string
	for _, part := range shape.Parts {
		text := part.Type()
		if len(part.Parts) > 0 {
			text += " of (" + describeParts(part) + ")"
		}
		if shape.Kind == parquet.Record {
			text = part.Name + " " + text
		}
		parts = append(parts, text)
	}
	if shape.Kind == parquet.Record {
		slices.SortFunc(parts, func(a, b string) int { return strings.Compare(column.Fold(a), column.Fold(b)) })
	}
	return strings.Join(parts, ", ")
}
