package compute

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
)

// printer appends the text of the value at p.
type printer func(out []byte, p unsafe.Pointer) []byte

// printerFor prints Pairs as Spark does, and everything else as fmt.Sprint.
func printerFor(t *batch.Type) printer {
	plain := t.Reflect.NumMethod() == 0
	switch kind := t.Reflect.Kind(); {
	case plain && t.IsPair():
		key, value := printerFor(t.Key.Type), printerFor(t.Value.Type)
		return func(out []byte, p unsafe.Pointer) []byte {
			out = key(append(out, '('), unsafe.Add(p, t.Key.Offset))
			return append(value(append(out, ','), unsafe.Add(p, t.Value.Offset)), ')')
		}
	case plain && kind == reflect.String:
		return func(out []byte, p unsafe.Pointer) []byte { return append(out, *(*string)(p)...) }
	case plain && kind == reflect.Int:
		return func(out []byte, p unsafe.Pointer) []byte { return strconv.AppendInt(out, int64(*(*int)(p)), 10) }
	}
	return func(out []byte, p unsafe.Pointer) []byte { return fmt.Append(out, t.Interface(p)) }
}

func (o *operator) guard(call func()) {
	if o.env.Guard == nil {
		call()
		return
	}
	o.env.Guard(&o.scope, call)
}

// caller returns what runs code that may call the methods of the elements' types.
func (o *operator) caller(hasMethods bool) (func(run func()), error) {
	switch {
	case !hasMethods:
		return func(run func()) { run() }, nil
	case len(o.node.Closures) == 0:
		return o.guard, nil
	}
	k, err := o.open(o.node.Closures[0])
	if err != nil {
		return nil, err
	}
	return k.(kernel.Caller).Call, nil
}

// describe prints a key for an error message.
func (o *operator) describe(t *batch.Type, p unsafe.Pointer) (text string) {
	const limit = 100
	o.guard(func() { text = string(printerFor(t)(nil, p)) })
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	if t.Reflect.Kind() == reflect.String {
		return strconv.Quote(text)
	}
	return text
}

func (o *operator) format() error {
	typ := o.in()
	if typ.Reflect.Kind() == reflect.String && typ.Reflect.NumMethod() == 0 {
		return o.each(o.yield)
	}
	call, err := o.caller(true)
	if err != nil {
		return err
	}
	appendText := printerFor(typ)
	var text []byte
	var ends []int
	var lines []string
	return o.each(func(rows batch.Slice) error {
		text, ends, lines = text[:0], sized(ends, rows.Len), sized(lines, rows.Len)
		if typ.IsRecursive() && !allPrintable(rows.Len, reflect.SliceAt(typ.Reflect, rows.Data, rows.Len).Index, -1) {
			return executor.Fatal(errUnprintable)
		}
		call(func() {
			for i := range ends {
				text = appendText(text, typ.At(rows, i))
				ends[i] = len(text)
			}
		})
		all, start := string(text), 0
		for i, end := range ends {
			lines[i], start = all[start:end], end
		}
		return o.yield(batch.Of(lines))
	})
}
