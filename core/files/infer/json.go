package infer

import (
	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/jsonl"
)

// AddJSON widens t to fit one more sampled value. The value must be valid JSON, from a file with that dialect.
func (s *Sampler) AddJSON(t *Type, value string, dialect *jsonl.Dialect) error {
	return (&jsonWalk{s, dialect, jsonl.NewCursor(value)}).add(t, "")
}

type jsonWalk struct {
	*Sampler
	dialect *jsonl.Dialect
	in      *jsonl.Cursor
}

// add reads one value and widens t to fit it. Key is the nearest object key around the value, whose convention says how
// dates are spelled.
func (w *jsonWalk) add(t *Type, key string) error {
	t.values++
	first := w.in.Peek()
	switch first {
	case '[':
		t.kinds |= list
		if t.element == nil {
			t.element = &Type{}
		}
		return w.in.Elements(func() error { return w.add(t.element, key) })
	case '{':
		t.kinds |= record
		t.AddRecord()
		return w.in.Members(func(key string) error { return w.add(t.Field(key), key) })
	}
	value, err := w.in.Scalar()
	switch {
	case first == 'n':
		t.null = true
	case first == 't' || first == 'f':
		t.add(boolean, value)
	case first != '"' && column.IsNonFinite(value):
		t.add(float|nonFinite, value)
	case first != '"':
		t.add(classifyNumber(value), value)
	case value == "NaN" || value == "Infinity" || value == "-Infinity": // Spark and ferro save them so.
		t.add(nonFinite, value)
	case value == "" || column.IsNull(value, w.options):
		t.add(nullWord, value)
	case t.kinds&text == 0:
		t.add(w.classifyTime(value, w.dialect.Convention(key)), value)
	default:
		t.add(text, value)
	}
	return err
}
