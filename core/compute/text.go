package compute

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/kernel"
)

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
func (o *operator) describe(t *batch.Type, key batch.Ref) (text string) {
	const limit = 100
	o.guard(func() { text = string(t.Printer()(nil, key)) })
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	if t.IsString() {
		return strconv.Quote(text)
	}
	return text
}

var errUnprintable = errors.New("an element holds itself, or is nested too deeply to be written as text; " +
	"use SaveAsObjectFile, or Map it to a string")

// format turns each element into a line of text.
func (o *operator) format() error {
	typ := o.in()
	if typ.IsString() && !typ.HasMethods() {
		return o.each(o.yield)
	}
	call, err := o.caller(true)
	if err != nil {
		return err
	}
	appendText := typ.Printer()
	var text []byte
	var ends []int
	var lines []string
	return o.each(func(rows batch.Slice) error {
		text, ends, lines = text[:0], sized(ends, rows.Len), sized(lines, rows.Len)
		if !typ.CanPrint(rows) {
			return executor.Fatal(errUnprintable)
		}
		call(func() {
			for i := range ends {
				text = appendText(text, typ.Ref(rows, i))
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
