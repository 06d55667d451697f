package csv

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/files/column"
)

// This file reads a row as a map[string]string from the header's names to its cells.

var errNoKeys = errors.New("a map takes its keys from a header; with none, read []string")

func isStringMap(t reflect.Type) bool {
	return t.ConvertibleTo(reflect.TypeFor[map[string]string]()) && !column.Reading.IsText(t)
}

// findKeys checks that the header can give a map its keys.
func (r *Reader) findKeys(path string) error {
	if !r.Header {
		return errNoKeys
	}
	r.keys = append([]string{}, r.Names()...)
	seen := map[string]bool{}
	for _, key := range r.keys {
		if seen[key] {
			return fmt.Errorf("%s: two columns are called %q, so a map would lose one; read a struct or []string", path, key)
		}
		seen[key] = true
	}
	return nil
}

func (r *Reader) readMap(p unsafe.Pointer) error {
	if err := r.checkEncoding(); err != nil {
		return err
	}
	row := make(map[string]string, len(r.keys))
	for i, key := range r.keys {
		row[key] = r.guard.remove(r.cells[i])
	}
	*(*map[string]string)(p) = row
	return nil
}
