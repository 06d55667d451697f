package plugin

import (
	"bytes"
	"fmt"
	"os"
	"plugin"
	"syscall"
	"unsafe"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Loaded is a plugin in this process. It stays in memory until the process ends.
type Loaded struct {
	Entry abi.Entry
	// Image is the plugin's file, mapped read-only, which a driver sends to its executors.
	Image []byte
}

// Open loads a plugin from a copy in dir, which it removes at once. The system maps a plugin's file and does not read
// it, so a process would die of SIGBUS if anything cut that file short later. Nothing can reach a file without a name.
func Open(image []byte, dir string) (*Loaded, error) {
	file, err := os.CreateTemp(dir, scratchPrefix+"*"+pluginSuffix)
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write(image); err != nil {
		return nil, err
	}
	opened, err := plugin.Open(file.Name())
	if err != nil {
		return nil, err
	}
	symbol, err := opened.Lookup(abi.EntryName)
	if err != nil {
		return nil, err
	}
	entry := symbol.(func(func(string, unsafe.Pointer)))
	if err := goruntime.UnifyItabs(image, entry, isEntrySymbol); err != nil {
		return nil, err
	}
	mapped, err := syscall.Mmap(int(file.Fd()), 0, len(image), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("mapping a plugin: %w", err)
	}
	return &Loaded{Entry: entry, Image: mapped}, nil
}

// isEntrySymbol recognises the entry under its plugin's path, which is "unit" and hexadecimal digits.
func isEntrySymbol(name []byte) bool {
	rest, isInPlugin := bytes.CutPrefix(name, []byte("unit"))
	return isInPlugin && string(bytes.TrimLeft(rest, "0123456789abcdef")) == "."+abi.EntryName
}
