package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ferro/ferro/core/files/column"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/scalar"
)

const maxDepth = 5000

// Writer writes elements as the lines of one file.
type Writer struct {
	out      io.Writer
	options  *option.Set
	encoders map[reflect.Type]*encodeFunc
	element  encodeFunc
	buffer   []byte
	text     []byte
	depth    int
	err      error
}

// encodeFunc appends the value at p to the writer's buffer, or sets its err.
type encodeFunc func(p unsafe.Pointer)

// NewWriter starts a file. For a plain struct it takes the columns to write; any other element is written whole.
func NewWriter(out io.Writer, elem reflect.Type, columns []column.Column, options *option.Set) (w *Writer, err error) {
	w = &Writer{out: out, options: options, encoders: map[reflect.Type]*encodeFunc{}}
	if column.Saving.IsRecord(elem) && !column.Saving.IsJSON(elem) {
		w.element, err = w.object(columns)
	} else {
		w.element, err = w.encoder(elem)
	}
	return w, err
}

// Write adds the element at p.
func (w *Writer) Write(p unsafe.Pointer) error {
	w.element(p)
	w.put("\n")
	if w.err != nil || len(w.buffer) < 64<<10 {
		return w.err
	}
	return w.flush()
}

// Close writes what is buffered.
func (w *Writer) Close() error { return w.flush() }

func (w *Writer) flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (w *Writer) put(text string) { w.buffer = append(w.buffer, text...) }

func (w *Writer) quote(text []byte) {
	var err error
	w.buffer, err = jsontext.AppendQuote(w.buffer, text)
	if err != nil {
		w.err = fmt.Errorf("the string %q is not UTF-8, which JSON needs; mend it with strings.ToValidUTF8, "+
			"or read its file with the right encoding", column.Excerpt(string(text)))
	}
}

// encoder's result follows a pointer, so that a type can hold itself.
func (w *Writer) encoder(t reflect.Type) (encodeFunc, error) {
	encode, known := w.encoders[t]
	var err error
	if !known {
		encode = new(encodeFunc)
		w.encoders[t] = encode
		*encode, err = w.build(t)
		if err != nil {
			delete(w.encoders, t)
		}
	}
	return func(p unsafe.Pointer) {
		w.depth++
		if w.depth > maxDepth {
			w.err = errors.New("an element holds itself, or is nested too deeply for JSON")
		} else if w.err == nil {
			(*encode)(p)
		}
		w.depth--
	}, err
}

func (w *Writer) build(t reflect.Type) (encodeFunc, error) {
	if nullable, ok := column.AsNullable(t); ok {
		inner, err := w.encoder(nullable.Inner)
		return func(p unsafe.Pointer) {
			p = nullable.Get(p)
			if p == nil {
				w.put("null")
			} else {
				inner(p)
			}
		}, err
	}
	if column.Saving.IsJSON(t) || t == reflect.TypeFor[json.Number]() {
		return w.marshaler(t), nil
	}
	if format := column.NewFormatter(t, w.options); format != nil {
		return w.single(t, format), nil
	}
	switch t.Kind() {
	case reflect.Struct:
		columns, err := column.Saving.Columns(t, "json")
		if err != nil {
			return nil, err
		}
		return w.object(columns)
	case reflect.Slice, reflect.Array:
		return w.list(t)
	case reflect.Map:
		return w.mapping(t)
	case reflect.Interface:
		return func(p unsafe.Pointer) { w.dynamic(column.Value(t, p).Elem()) }, nil
	}
	return nil, fmt.Errorf("JSON cannot hold a %s", t)
}

// marshaler leaves a type to encoding/json, which puts what its method gives on one line.
func (w *Writer) marshaler(t reflect.Type) encodeFunc {
	return func(p unsafe.Pointer) {
		out := bytes.NewBuffer(w.buffer)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(reflect.NewAt(t, p).Interface()); err != nil {
			w.err = err
		}
		w.buffer = bytes.TrimSuffix(out.Bytes(), []byte("\n"))
	}
}

func (w *Writer) single(t reflect.Type, format column.Formatter) encodeFunc {
	bare := t.Kind() == reflect.Bool || column.IsSigned(t) || column.IsUnsigned(t)
	float := column.IsFloat(t)
	if column.Saving.IsText(t) {
		bare, float = scalar.IsDecimal(t), false
	}
	return func(p unsafe.Pointer) {
		// NaN and Infinity go in quotes, as Spark writes them.
		w.text = format(w.text[:0], p)
		if bare || float && w.text[len(w.text)-1] <= '9' {
			w.buffer = append(w.buffer, w.text...)
		} else {
			w.quote(w.text)
		}
	}
}

func (w *Writer) dynamic(value reflect.Value) {
	if !value.IsValid() {
		w.put("null")
	} else if encode, err := w.encoder(value.Type()); err != nil {
		w.err = err
	} else {
		encode(column.Addressable(value))
	}
}

func (w *Writer) object(columns []column.Column) (encodeFunc, error) {
	encoders, keys := make([]encodeFunc, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		key, err := jsontext.AppendQuote(nil, c.Name)
		if err == nil {
			encoders[i], err = w.encoder(c.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		keys[i] = string(key) + ":"
		if c.Quoted {
			encoders[i] = w.quoted(encoders[i])
		}
	}
	return func(p unsafe.Pointer) {
		w.put("{")
		for i, c := range columns {
			if !c.Optional || !column.Value(c.Type, c.At(p)).IsZero() {
				w.put(keys[i])
				encoders[i](c.At(p))
				w.put(",")
			}
		}
		w.close("}")
	}, nil
}

// quoted puts a number or a bool in quotes.
func (w *Writer) quoted(encode encodeFunc) encodeFunc {
	return func(p unsafe.Pointer) {
		start := len(w.buffer)
		encode(p)
		if w.err == nil && !bytes.ContainsAny(w.buffer[start:start+1], `"{[n`) {
			w.buffer = append(slices.Insert(w.buffer, start, '"'), '"')
		}
	}
}

// close ends an object or array in place of its last comma.
func (w *Writer) close(bracket string) {
	w.buffer = append(bytes.TrimSuffix(w.buffer, []byte(",")), bracket...)
}

func (w *Writer) list(t reflect.Type) (encodeFunc, error) {
	element, err := w.encoder(t.Elem())
	return func(p unsafe.Pointer) {
		list := column.Value(t, p)
		if t.Kind() == reflect.Slice && list.IsNil() {
			w.put("null")
			return
		}
		w.put("[")
		for i := range list.Len() {
			element(list.Index(i).Addr().UnsafePointer())
			w.put(",")
		}
		w.close("]")
	}, err
}

func (w *Writer) mapping(t reflect.Type) (encodeFunc, error) {
	if err := column.CheckMapKey(t); err != nil {
		return nil, err
	}
	formatKey := column.NewFormatter(t.Key(), w.options)
	value, err := w.encoder(t.Elem())
	return func(p unsafe.Pointer) {
		entries := column.Value(t, p)
		if entries.IsNil() {
			w.put("null")
			return
		}
		w.put("{")
		for _, entry := range column.Entries(entries) {
			w.text = formatKey(w.text[:0], entry.Key)
			w.quote(w.text)
			w.put(":")
			value(entry.Value)
			w.put(",")
		}
		w.close("}")
	}, err
}
