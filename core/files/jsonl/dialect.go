package jsonl

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/datetime"
	"github.com/ferro/ferro/core/files/lines"
	"github.com/ferro/ferro/core/files/option"
)

// Dialect is how one file is written. It is plain data, and travels to executors.
type Dialect struct {
	// Document is set if the file is an array, or its records span or share lines. It cannot then be cut.
	Document bool

	// Annotated is set if the file starts with a // comment or a Markdown code fence. Such lines are then passed over.
	Annotated bool

	// Orders has what the dates under each key have shown, by the key's folded name. SharedOrders serves other keys.
	Orders       map[string]datetime.Orders
	SharedOrders datetime.Orders

	// FolderColumns are the columns that the file's folders give, and that its first records do not have themselves.
	FolderColumns []string
}

// Convention returns that of the strings under a key.
func (d *Dialect) Convention(key string) column.Convention {
	if orders := d.Orders[column.Fold(key)]; orders != 0 {
		return column.Convention{Orders: orders}
	}
	return column.Convention{Orders: d.SharedOrders}
}

// sampleRecords is how many records show whether they have the columns that folders name.
const sampleRecords = 20

// Settle works out a file's dialect for reading it as elem, which is nil if that is yet to be inferred.
// It reads no more than most records to detect the order of day and month.
func Settle(source *lines.Source, elem reflect.Type, options *option.Set, most int64) (*Dialect, error) {
	scanner, err := source.Top()
	if err != nil {
		return nil, err
	}
	head := strings.TrimLeft(scanner.Buffered(), whitespace)
	d := &Dialect{Document: options.MultiLine, Annotated: isAnnotation(head)}
	for isAnnotation(head) {
		head = strings.TrimLeft(head[lineLength(head):], whitespace)
	}
	if !options.Given("multiLine") {
		d.Document = isDocument(head, elem != nil && takesArrays(elem))
	}
	if err := d.findFolderColumns(source, elem); err != nil {
		return nil, err
	}
	timeKeys := map[string]bool{}
	if elem != nil {
		findTimeKeys(elem, "", timeKeys, map[reflect.Type]bool{})
	}
	if options.TimePatterns != nil || elem != nil && len(timeKeys) == 0 {
		return d, nil
	}
	return d, d.detectDateOrders(source, options, timeKeys, most)
}

func isAnnotation(text string) bool {
	return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "```")
}

func lineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

// isDocument judges by the start of a file. If an element may itself be an array, a line that holds one is a record.
func isDocument(head string, takesArrays bool) bool {
	line := strings.TrimRight(head[:lineLength(head)], whitespace)
	switch {
	case line == "" || line[0] != '[' && line[0] != '{':
		return false
	case line[0] == '[' && !takesArrays || len(line) == 1:
		return true
	}
	switch err := checkSyntax(line); {
	case errors.Is(err, errMoreAfter):
		return isSeries(head) // records with no line ends between them
	case errors.Is(err, errCutShort) && len(line) < len(strings.TrimRight(head, whitespace)):
		// The first line of JSON Lines may just be damaged. It is not, if the following lines complete it.
		in := Cursor{text: head}
		err := in.skip()
		return err == nil || errors.Is(err, errCutShort) && strings.Count(head, "\n") > 2
	}
	return false
}

// isSeries reports whether text is objects or arrays, of which the last may be cut short.
func isSeries(text string) bool {
	in := Cursor{text: text}
	for in.Peek() == '{' || in.Peek() == '[' {
		if err := in.skip(); err != nil {
			return errors.Is(err, errCutShort)
		}
	}
	return in.atEnd()
}

func takesArrays(t reflect.Type) bool {
	if nullable, ok := column.AsNullable(t); ok {
		return takesArrays(nullable.Inner)
	}
	kind := t.Kind()
	return kind == reflect.Slice || kind == reflect.Array || kind == reflect.Interface || column.Reading.IsJSON(t)
}

// Each calls visit with a cursor at each of the file's records, until it returns false. It passes over what ends the
// records early, which the task that reads them will report.
func (d *Dialect) Each(source *lines.Source, visit func(in *Cursor) bool) error {
	all, err := openRecords(source, d, 0, lines.NoEnd)
	for more := err == nil; more; {
		text, _, err := all.next()
		more = err == nil && visit(NewCursor(text))
	}
	return err
}

func (d *Dialect) findFolderColumns(source *lines.Source, elem reflect.Type) error {
	if elem == nil || column.Folders(source.Name) == nil || !column.Reading.IsRecord(elem) || column.Reading.IsJSON(elem) {
		return nil
	}
	columns, err := column.Reading.Columns(elem, "json")
	if err != nil {
		return err
	}
	for _, c := range columns {
		if column.HasFolder(source.Name, c) {
			d.FolderColumns = append(d.FolderColumns, c.Name)
		}
	}
	seen := 0
	return d.Each(source, func(in *Cursor) bool {
		if in.Peek() == '{' {
			_ = in.Members(func(key string) error { // a bad record shows what it can
				key = column.Fold(key)
				d.FolderColumns = slices.DeleteFunc(d.FolderColumns, func(name string) bool { return column.Fold(name) == key })
				return in.skip()
			})
		}
		seen++
		return seen < sampleRecords && len(d.FolderColumns) > 0
	})
}

// findTimeKeys adds the folded names of the fields within t that hold dates or times.
func findTimeKeys(t reflect.Type, key string, keys map[string]bool, seen map[reflect.Type]bool) {
	inner, holdsOne := innerType(t)
	switch {
	case column.IsCalendar(t):
		keys[column.Fold(key)] = true
	case seen[t] || column.Reading.IsJSON(t):
	case holdsOne:
		seen[t] = true
		findTimeKeys(inner, key, keys, seen)
		delete(seen, t)
	case column.Reading.IsRecord(t):
		seen[t] = true
		columns, _ := column.Reading.Columns(t, "json") // the type has been checked
		for _, c := range columns {
			findTimeKeys(c.Type, c.Name, keys, seen)
		}
	}
}

// innerType returns what an Option, pointer, slice, array or map holds.
func innerType(t reflect.Type) (reflect.Type, bool) {
	if nullable, ok := column.AsNullable(t); ok {
		return nullable.Inner, true
	}
	if kind := t.Kind(); kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map {
		return t.Elem(), true
	}
	return nil, false
}

// detectDateOrders finds the order of day and month under each key. It reads on only while that is in doubt for one of
// timeKeys or, if there are none, for any key.
func (d *Dialect) detectDateOrders(
	source *lines.Source, options *option.Set, timeKeys map[string]bool, most int64,
) error {
	s := keyDetector{Detector: column.NewDetector(options), numbers: map[string]int{}, wantsAll: len(timeKeys) == 0}
	for key := range timeKeys {
		s.Add(s.number(key, true), "")
	}
	seen := 0
	err := d.Each(source, func(in *Cursor) bool {
		_ = s.walk(in, "") // a bad record shows what it can
		seen++
		return int64(seen) < most && (s.wantsAll || s.NeedsMore(s.types, seen))
	})
	d.Orders, d.SharedOrders = map[string]datetime.Orders{}, s.Shared().Orders
	conventions := s.Conventions()
	for key, i := range s.numbers {
		if conventions[i].Orders != d.SharedOrders {
			d.Orders[key] = conventions[i].Orders
		}
	}
	return err
}

// keyDetector takes each key for a column, wherever in a record it is.
type keyDetector struct {
	*column.Detector
	numbers  map[string]int
	types    []reflect.Type
	wantsAll bool
}

func (s *keyDetector) number(key string, wanted bool) int {
	i, known := s.numbers[key]
	if !known {
		i = len(s.types)
		s.numbers[strings.Clone(key)], s.types = i, append(s.types, nil)
	}
	if wanted {
		s.types[i] = reflect.TypeFor[time.Time]()
	}
	return i
}

func (s *keyDetector) walk(in *Cursor, key string) error {
	switch in.Peek() {
	case '{':
		return in.Members(func(key string) error { return s.walk(in, key) })
	case '[':
		return in.Elements(func() error { return s.walk(in, key) })
	case '"':
		text, err := in.Scalar()
		if text == "" {
			return err
		}
		key = column.Fold(key)
		if _, known := s.numbers[key]; known || len(s.numbers) < maxRememberedKeys && datetime.OrdersOf(text) != 0 {
			s.Add(s.number(key, false), text)
		}
		return err
	}
	return in.skip()
}
