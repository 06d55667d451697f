package goruntime

import (
	"debug/macho"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

type lateCloser struct{}

func (lateCloser) Close() error { return nil }

func TestAMachOPluginIsRefusedIfTheRuntimeHasMadeOneOfItsTables(t *testing.T) {
	// The plugin is a piece of memory with its entry at offset 8 and one table after that.
	var image struct {
		_, entry uint64
		table    itab
	}
	symbols := []macho.Symbol{
		{Name: "_unit.Entry", Sect: 1, Value: 8}, {Name: "_go:itab.T,I", Sect: 2, Value: 16}, {Name: "_go:itab.U,I"},
	}
	check := func(symbols []macho.Symbol) error {
		isEntry := func(name []byte) bool { return string(name) == "unit.Entry" }
		return checkSymbols(symbols, unsafe.Pointer(&image.entry), isEntry)
	}

	image.table = *(*itab)(wordsOf(io.Reader(new(strings.Reader)))[0])
	if err := check(symbols); err != nil {
		t.Errorf("a table that the binary has too: %v", err)
	}
	image.table = *getitab(headerOf(reflect.TypeFor[io.Closer]()), headerOf(reflect.TypeFor[lateCloser]()), true)
	if err := check(symbols); err == nil || !strings.Contains(err.Error(), "lateCloser that was converted to io.Closer") {
		t.Errorf("a table that the runtime has made: %v", err)
	}
	if err := check(symbols[1:]); !errors.Is(err, errNoSymbols) {
		t.Errorf("a plugin without its entry: %v", err)
	}
}
