package jsonl

import (
	"strconv"

	"github.com/ferro/ferro/core/files/column"
)

// readAny decodes as encoding/json does, except that an integer too large for a float64 to hold exactly is an int64
// or a uint64.
func readAny(in *Cursor) (any, error) {
	first := in.Peek()
	switch first {
	case '[':
		values := []any{}
		err := in.Elements(func() error {
			value, err := readAny(in)
			values = append(values, value)
			return err
		})
		return values, err
	case '{':
		entries := map[string]any{}
		return entries, in.Members(func(key string) (err error) {
			entries[key], err = readAny(in)
			return err
		})
	}
	text, err := in.Scalar()
	switch {
	case err != nil || first == 'n':
		return nil, err
	case first == '"':
		return text, nil
	case first == 't' || first == 'f':
		return first == 't', nil
	}
	return anyNumber(text)
}

func anyNumber(text string) (any, error) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, misfitf("holds %s, which is out of range for float64", column.Excerpt(text))
	}
	if f >= 1<<53 || f <= -(1<<53) {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n, nil
		}
		if n, err := strconv.ParseUint(text, 10, 64); err == nil {
			return n, nil
		}
	}
	return f, nil
}
