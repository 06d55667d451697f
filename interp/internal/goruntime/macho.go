package goruntime

import (
	"bytes"
	"debug/macho"
	"fmt"
	"strings"
	"unsafe"
)

// On macOS the system's loader gives a plugin the first table of each name, as it does on Linux. But a plugin is not
// pointed at a table that the runtime has made, because Apple's linker is free to compile an address into the code,
// where it cannot be changed. Such a plugin is refused, so that its unit is interpreted.

// checkMachO is UnifyItabs for macOS. entry is the code of the function that the plugin exports.
func checkMachO(image []byte, entry unsafe.Pointer, isEntry func(symbol []byte) bool) error {
	file, err := macho.NewFile(bytes.NewReader(image))
	if err != nil {
		return err
	}
	if file.Symtab == nil {
		return errNoSymbols
	}
	return checkSymbols(file.Symtab.Syms, entry, isEntry)
}

func checkSymbols(symbols []macho.Symbol, entry unsafe.Pointer, isEntry func(symbol []byte) bool) error {
	var base unsafe.Pointer
	var tables []uint64
	for _, symbol := range symbols {
		switch name := strings.TrimPrefix(symbol.Name, "_"); {
		case symbol.Sect == 0: // Another image defines it.
		case strings.HasPrefix(name, itabSymbolPrefix):
			tables = append(tables, symbol.Value)
		case isEntry([]byte(name)):
			base = unsafe.Add(entry, -int(symbol.Value))
		}
	}
	if base == nil {
		return errNoSymbols
	}
	for _, address := range tables {
		own := (*itab)(unsafe.Add(base, address))
		if !own.isImplemented() {
			continue
		}
		if oldest := getitab(own.iface, own.concrete, true); oldest != nil && oldest.isMadeAtRunTime() {
			return fmt.Errorf("on macOS, compiled code would not recognise a %s that was converted to %s before it loaded",
				TypeAt(unsafe.Pointer(own.concrete)), TypeAt(unsafe.Pointer(own.iface)))
		}
	}
	return nil
}
