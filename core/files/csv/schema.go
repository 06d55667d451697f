package csv

import (
	"fmt"
	"reflect"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
)

// Schema is an element type as CSV columns. It reads one file at a time, on one goroutine.
type Schema struct {
	Columns []column.Column // nil for []string and map[string]string, which take any cells
	fields  []field         // for reading the columns
	elem    reflect.Type
	options *option.Set

	// The files of a folder are mostly alike. Where they are small, it saves much to start from the last one's work.
	lastBinding *headerBinding
	lastRun     *run
}

// NewSchema checks that cells can hold every field. A struct within the element gives columns such as Value.Count.
func NewSchema(use column.Use, elem reflect.Type, options *option.Set) (*Schema, error) {
	if elem.Kind() == reflect.Slice && use.IsString(elem.Elem()) && !use.IsText(elem) {
		return &Schema{elem: elem, options: options}, nil
	}
	if use == column.Reading && isStringMap(elem) {
		if !options.Header {
			return nil, errNoKeys
		}
		return &Schema{elem: elem, options: options}, nil
	}
	columns, err := flatten(use, nil, column.Column{Type: elem}, options)
	s := &Schema{Columns: columns, elem: elem, options: options}
	if use == column.Reading {
		for _, c := range columns {
			s.fields = append(s.fields, newField(c, options))
		}
	}
	return s, err
}

func flatten(use column.Use, flat []column.Column, parent column.Column, options *option.Set) ([]column.Column, error) {
	columns, err := use.Columns(parent.Type, "csv")
	if err != nil {
		return nil, err
	}
	for _, c := range columns {
		c.Offset += parent.Offset
		if parent.Name != "" {
			c.Name = parent.Name + "." + c.Name
		}
		switch {
		case c.Local && !column.IsTime(cellType(c)):
			return nil, fmt.Errorf("the column %s is tagged local, which is for a time.Time", c.Name)
		case use.IsRecord(c.Type):
			flat, err = flatten(use, flat, c, options)
			if err != nil {
				return nil, err
			}
		case use == column.Reading && column.NewParser(cellType(c), options) == nil, use == column.Saving &&
			column.NewFormatter(cellType(c), options) == nil:
			return nil, fmt.Errorf("the column %s is a %s, which one cell cannot hold; JSON and Parquet can hold lists, "+
				"maps and nested values", c.Name, c.Type)
		default:
			flat = append(flat, c)
		}
	}
	return flat, nil
}

// cellType is the type of a column's value when it has one.
func cellType(c column.Column) reflect.Type {
	if nullable, ok := column.AsNullable(c.Type); ok {
		return nullable.Inner
	}
	return c.Type
}
