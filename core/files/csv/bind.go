package csv

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// binding says where each of an element's columns comes from in one file.
type binding struct {
	fields  []field
	folders []column.FolderField
	// Every field is nullable, so a row of empty cells is a record and not a gap between records.
	keepsBlank bool
	// In a file with no header, a folder's column comes before a cell's, so a further cell would shift the rest.
	needsExactWidth bool
}

// field is a column that one of the file's cells fills.
type field struct {
	column.Column
	cell      int
	valueType reflect.Type // inside its Option or pointer
	parse     column.Parser
	isNull    func(text string) bool // nil unless the field is nullable, and of a type that NA cannot spell

	nullable   column.Nullable
	isNullable bool
	isString   bool
	isFreeText bool
	isInt64    bool
}

// newField fills in what is the same in every file: all but the cell and its parser.
func newField(c column.Column, options *option.Set) field {
	t := cellType(c)
	f := field{
		Column: c, valueType: t, isString: column.Reading.IsString(t), isFreeText: isFreeText(column.Reading, t),
		isInt64: column.IsSigned(c.Type) && c.Type.Size() == 8 && !column.Reading.IsText(c.Type),
	}
	f.nullable, f.isNullable = column.AsNullable(c.Type)
	if f.isNullable {
		f.isNull = column.NullTest(t, options)
	}
	return f
}

// headerBinding is the binding of every file that has this header and these folders.
type headerBinding struct {
	binding
	header []string
	under  []column.Folder
}

// fits reports whether h, which may be nil, is the binding for a file.
func (h *headerBinding) fits(header []string, path string) bool {
	return h != nil && slices.Equal(h.header, header) && slices.Equal(h.under, column.Folders(path))
}

// bind takes each column from the header's cell of that name or, with no header, from the next cell.
// A column that the file lacks comes from a column=value folder. The caller must not change the result's slices.
func (s *Schema) bind(d *Dialect, path string) (binding, error) {
	if s.lastBinding.fits(d.Header, path) {
		return s.lastBinding.binding, nil
	}
	b, err := s.newBinding(d, path)
	if err == nil && d.Header != nil && len(b.fields) > 0 {
		s.lastBinding = &headerBinding{b, d.Header, column.Folders(path)}
	}
	return b, err
}

func (s *Schema) newBinding(d *Dialect, path string) (b binding, err error) {
	names := make([]string, len(d.Header))
	for i, name := range d.Header {
		names[i] = guardOf(s.options).remove(name)
	}
	header := column.NewIndex(names)
	b.fields, b.keepsBlank = make([]field, 0, len(s.fields)), true
	for _, f := range s.fields {
		c := f.Column
		cell, err := header.Find(c)
		if err != nil {
			return b, err
		}
		if cell < 0 && !d.OwnFolderColumns {
			set, err := column.FromFolder(path, c, s.options)
			if err != nil {
				return b, err
			}
			if set != nil {
				b.folders = append(b.folders, column.FolderField{Column: c, Set: set})
				continue
			}
		}
		switch {
		case d.Header == nil:
			cell, b.needsExactWidth = len(b.fields), len(b.folders) > 0
		case cell < 0 && c.Optional:
			continue
		case cell < 0:
			return b, fmt.Errorf("no column for %s; the header has %s", c.Name, column.Excerpt(fmt.Sprintf("%q", names)))
		}
		f.cell = cell
		b.fields, b.keepsBlank = append(b.fields, f), b.keepsBlank && f.isNullable
	}
	return b, nil
}

// folderColumns returns the indexes of the columns that a file's folders name.
func (s *Schema) folderColumns(path string) (indexes []int) {
	for i, c := range s.Columns {
		if column.HasFolder(path, c) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// hasOwnFolderColumns decides, for a file with no header, whether its cells include the columns that its folders name.
// They do if there is a cell for every field and the cells agree with the folders. If they disagree, the file may as
// well have further columns that the element leaves out, and nothing tells which.
func (s *Schema) hasOwnFolderColumns(path string, first row) (bool, error) {
	indexes := s.folderColumns(path)
	ownFields := len(s.Columns) - len(indexes)
	if len(indexes) == 0 || len(first.cells) <= ownFields || allBlank(first.cells[ownFields:]) {
		return false, nil
	}
	agrees := len(first.cells) >= len(s.Columns) && !slices.ContainsFunc(indexes, func(i int) bool {
		folder, _ := column.FolderOf(path, s.Columns[i])
		return folder.Value != strings.TrimSpace(first.cells[i])
	})
	foldersComeLast := indexes[0] == ownFields
	if agrees || foldersComeLast && len(first.cells) != len(s.Columns) {
		return agrees, nil
	}
	name := s.Columns[indexes[0]].Name
	return false, first.fatal(fmt.Sprintf("the record has %d cells for %d fields, and a folder also names %s, "+
		"so it is unclear whether a cell holds it; if one does, give the field another name, and if none does, "+
		"declare a field for every cell as well", len(first.cells), len(s.Columns), name))
}
