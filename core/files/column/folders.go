package column

import (
	"fmt"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/ferro/ferro/core/files/option"
)

// nullFolder is Hive's name for a missing value. Spark uses it for an empty string too.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// Folder is a column=value folder above a file.
type Folder struct{ Name, Value string }

// Null reports whether the folder holds the rows that have no value.
func (f Folder) Null() bool { return f.Value == nullFolder }

// Folders lists the column=value folders of a file's path, outermost first.
func Folders(file string) []Folder {
	if !strings.Contains(file, "=") {
		return nil
	}
	var folders []Folder
	for segment := range strings.SplitSeq(path.Dir(file), "/") {
		if name, value, ok := strings.Cut(segment, "="); ok && name != "" {
			folders = append(folders, Folder{unescape(name), unescape(value)})
		}
	}
	return folders
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Setter stores a folder's value in an element whose field is zero.
type Setter func(element unsafe.Pointer)

// FolderField is a column that a file's folder gives.
type FolderField struct {
	Column
	Set Setter
}

// FolderOf returns the innermost folder above a file that has the column's name.
func FolderOf(file string, c Column) (Folder, bool) {
	for _, folder := range slices.Backward(Folders(file)) {
		if Fold(folder.Name) == Fold(c.Name) {
			return folder, true
		}
	}
	return Folder{}, false
}

// HasFolder reports whether a folder above a file has the column's name.
func HasFolder(file string, c Column) bool {
	_, ok := FolderOf(file, c)
	return ok
}

// FromFolder returns what fills c from its folder, or nil if the file has none.
func FromFolder(file string, c Column, options *option.Set) (Setter, error) {
	folder, ok := FolderOf(file, c)
	if !ok {
		return nil, nil
	}
	set, err := folderSetter(folder, c, options)
	if err != nil {
		return nil, fmt.Errorf("%s: the folder's %s, %q, %w", file, folder.Name, folder.Value, err)
	}
	return set, nil
}

func folderSetter(folder Folder, c Column, options *option.Set) (Setter, error) {
	t, place := c.Type, c.At
	nullable, isNullable := AsNullable(t)
	if isNullable {
		t, place = nullable.Inner, func(element unsafe.Pointer) unsafe.Pointer { return nullable.Fill(c.At(element)) }
	}
	// Saves name folders in one way, whatever the options say of cells. Other programs may follow the options.
	parse := Convention{Decimal: '.'}.Parser(t, &option.Set{TimeZone: options.TimeZone})
	if parse != nil && (IsCalendar(t) || IsNumeric(t)) && parse(folder.Value, reflect.New(t).UnsafePointer()) != nil {
		parse = NewParser(t, options)
	}
	switch {
	case parse == nil:
		return nil, fmt.Errorf("cannot fill a field of type %s", c.Type)
	case folder.Null() && !isNullable && t.Kind() != reflect.String:
		return nil, fmt.Errorf("means no value; make the field an Option")
	case folder.Null():
		return func(unsafe.Pointer) {}, nil
	}
	return func(element unsafe.Pointer) {
		_ = parse(folder.Value, place(element)) // it has parsed once, below
	}, parse(folder.Value, reflect.New(t).UnsafePointer())
}

// FolderNamer appends the path, ending in a slash, of the folder where an element belongs.
type FolderNamer func(dst []byte, element unsafe.Pointer) []byte

// Partition takes the columns that partitionBy names out of a file's columns. With none, the namer is nil.
func Partition(columns []Column, options *option.Set) (kept []Column, namer FolderNamer, err error) {
	kept = slices.Clone(columns)
	var namers []FolderNamer
	for _, name := range options.PartitionBy {
		i, err := Find(Names(kept), name)
		if err != nil || i < 0 {
			return nil, nil, fmt.Errorf("partitionBy: %q is not one of the columns %s", name, strings.Join(Names(kept), ", "))
		}
		namer := folderNamer(kept[i], options)
		if namer == nil {
			return nil, nil, fmt.Errorf("partitionBy: a folder's name cannot hold the column %s, of type %s",
				kept[i].Name, kept[i].Type)
		}
		namers, kept = append(namers, namer), slices.Delete(kept, i, i+1)
	}
	switch {
	case len(namers) == 0:
		return kept, nil, nil
	case len(kept) == 0:
		return nil, nil, fmt.Errorf("partitionBy leaves no column for the files")
	}
	return kept, func(dst []byte, element unsafe.Pointer) []byte {
		for _, namer := range namers {
			dst = namer(dst, element)
		}
		return dst
	}, nil
}

// folderNamer's result is for one goroutine.
func folderNamer(c Column, options *option.Set) FolderNamer {
	t := c.Type
	nullable, isNullable := AsNullable(t)
	if isNullable {
		t = nullable.Inner
	}
	format := NewFormatter(t, &option.Set{})
	if IsTime(t) {
		format = func(dst []byte, p unsafe.Pointer) []byte {
			return appendFolderTime(dst, (*time.Time)(p).In(options.TimeZone))
		}
	}
	if format == nil {
		return nil
	}
	prefix := append(appendEscaped(nil, []byte(c.Name)), '=')
	if prefix[0] == '.' { // readers would skip the folder
		prefix = append([]byte("%2E"), prefix[1:]...)
	}
	var text []byte
	return func(dst []byte, element unsafe.Pointer) []byte {
		p := c.At(element)
		if isNullable {
			p = nullable.Get(p)
		}
		text = text[:0]
		if p != nil {
			text = format(text, p)
		}
		if len(text) == 0 {
			text = append(text, nullFolder...)
		}
		return append(appendEscaped(append(dst, prefix...), text), '/')
	}
}

// appendFolderTime writes a day as Spark writes a date.
func appendFolderTime(dst []byte, t time.Time) []byte {
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.AppendFormat(dst, time.DateOnly)
	}
	if t.Location() != time.UTC { // an hour is repeated when the clocks go back
		return t.AppendFormat(dst, time.RFC3339Nano)
	}
	return t.AppendFormat(dst, "2006-01-02 15:04:05.999999999")
}

// appendEscaped escapes the characters that Hive does.
func appendEscaped(dst, text []byte) []byte {
	for _, c := range text {
		if c < ' ' || c == 0x7f || strings.IndexByte(`"#%'*/:=?\{[]^`, c) >= 0 {
			dst = fmt.Appendf(dst, "%%%02X", c)
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}
