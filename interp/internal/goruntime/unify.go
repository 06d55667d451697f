package goruntime

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"reflect"
	"slices"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// Compiled code asserts an interface's type, and compares two interfaces, by the addresses of their method tables. So a
// process must have one table for each interface and concrete type. The runtime makes one when it first needs it, and
// a plugin that is loaded later may bring its own for the same pair. The runtime then keeps both, and the plugin takes
// older values to be of another type. UnifyItabs points the plugin at the older table.

// The Go team has promised to keep this reachable: go.dev/issue/67401.
//
//go:linkname getitab runtime.getitab
func getitab(iface, concrete *header, mayFail bool) *itab

const itabSymbolPrefix = "go:itab."

var errNoSymbols = errors.New("the plugin's symbols cannot be read")

// retired takes the place of the interface in a table that must not be found again.
var retired = headerOf(reflect.TypeFor[interface{ retired() }]())

// UnifyItabs must be called once a plugin is loaded, before its entry runs. image is its file, and entry is a function
// that it exports, whose symbol is the only one for which isEntry holds. After an error the plugin must not be used.
func UnifyItabs[F any](image []byte, entry F, isEntry func(symbol []byte) bool) error {
	if !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return checkMachO(image, *(*unsafe.Pointer)(pointerOf(entry)), isEntry)
	}
	file, err := elf.NewFile(bytes.NewReader(image))
	if err != nil {
		return err
	}
	tables, entryAddress := readItabs(file, image, isEntry)
	if entryAddress == 0 {
		return errNoSymbols
	}
	base := unsafe.Add(*(*unsafe.Pointer)(pointerOf(entry)), -int(entryAddress))
	if err := protectRelocated(file, base, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		return err
	}
	for _, table := range tables {
		table.unify(base)
	}
	return protectRelocated(file, base, syscall.PROT_READ)
}

// pluginItab is a method table that a plugin defines. Its addresses are relative to the plugin's base.
type pluginItab struct {
	address uint64
	uses    []uint64 // The words in which the system's loader has stored the first loaded table of that name.
}

// readItabs reads the sections in place, because package elf would allocate for each of thousands of symbols.
func readItabs(
	file *elf.File, image []byte, isEntry func([]byte) bool,
) (tables map[int]*pluginItab, entryAddress uint64) {
	section := func(name string) []byte {
		if s := file.Section(name); s != nil {
			return image[s.Offset:][:s.Size]
		}
		return nil
	}
	const relocationSize = 24
	names, symbols, order := section(".dynstr"), section(".dynsym"), binary.NativeEndian
	tables = map[int]*pluginItab{}
	for i := range len(symbols) / elf.Sym64Size {
		symbol := symbols[i*elf.Sym64Size:]
		name, _, _ := bytes.Cut(names[order.Uint32(symbol):], []byte{0})
		switch address := order.Uint64(symbol[8:]); {
		case address == 0:
		case bytes.HasPrefix(name, []byte(itabSymbolPrefix)):
			tables[i] = &pluginItab{address: address}
		case isEntry(name):
			entryAddress = address
		}
	}
	for relocation := range slices.Chunk(section(".rela.dyn"), relocationSize) {
		at, info, addend := order.Uint64(relocation), order.Uint64(relocation[8:]), order.Uint64(relocation[16:])
		if table := tables[int(elf.R_SYM64(info))]; table != nil && addend == 0 {
			table.uses = append(table.uses, at)
		}
	}
	return tables, entryAddress
}

func (p *pluginItab) unify(base unsafe.Pointer) {
	own := (*itab)(unsafe.Add(base, p.address))
	iface, concrete := own.iface, own.concrete
	if !own.isImplemented() || len(p.uses) == 0 {
		return
	}
	word := func(use uint64) *atomic.Pointer[itab] { return (*atomic.Pointer[itab])(unsafe.Add(base, use)) }
	// The runtime finds the oldest table of a pair, but only until it next reorders them. So the others are retired.
	retire := func() { (*atomic.Pointer[header])(unsafe.Pointer(&own.iface)).Store(retired) }
	if !slices.ContainsFunc(p.uses, func(use uint64) bool { return word(use).Load() == own }) {
		retire()
	}
	oldest := getitab(iface, concrete, true)
	if oldest == nil || oldest == own {
		return
	}
	if oldest.isMadeAtRunTime() {
		atomic.StoreUint32(&oldest.hash, own.hash) // A compiled type switch finds its case by this.
	}
	for _, use := range p.uses {
		// An initialiser may have assigned something else to a variable.
		if current := word(use).Load(); current != nil && current != oldest && current.concrete == concrete {
			word(use).CompareAndSwap(current, oldest)
		}
	}
	retire()
}

// protectRelocated sets the access to the pages that the system's loader makes read-only once it has relocated them.
func protectRelocated(file *elf.File, base unsafe.Pointer, access int) error {
	for _, segment := range file.Progs {
		mask := ^uint64(os.Getpagesize() - 1)
		from, to := segment.Vaddr&mask, (segment.Vaddr+segment.Memsz)&mask
		if segment.Type == elf.PT_GNU_RELRO && from < to {
			return syscall.Mprotect(unsafe.Slice((*byte)(unsafe.Add(base, from)), to-from), access)
		}
	}
	return nil
}
