package goruntime

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// These are the parts of Go's object format (cmd/internal/goobj) that are read here.
const (
	objectStart     = "\n!\n"
	objectMagic     = "\x00go120ld"
	blockOffsets    = len(objectMagic) + 8 + 4 // They follow the fingerprint and the flags.
	firstDefinition = 3                        // Blocks 3 to 6 define symbols.
	endOfDefinition = 7
	dataIndexBlock  = 13
	dataBlock       = 16
	symbolSize      = 21

	nameSymbol = "type:.namedata."
)

// ErrObjectFormat says that an object file is not as RenameTypes expects.
var ErrObjectFormat = errors.New("this ferro does not know the format of this Go's object files")

// RenameTypes changes, in place, the names under which reflection sees the types and embedded fields of a compiled
// package. Their symbols and hashes stay, and those are what give a type its identity. rename must not lengthen a name.
//
// Check cannot cover object files, since it runs without a compiler. So each name that is read here is compared with
// its symbol, which repeats it, and a file in which none or not all agree is refused.
func RenameTypes(archive []byte, rename func(string) string) (err error) {
	defer func() {
		if recover() != nil { // An offset led out of the file.
			err = ErrObjectFormat
		}
	}()
	start := bytes.LastIndex(archive, []byte(objectStart+objectMagic))
	if start < 0 {
		return ErrObjectFormat
	}
	object := archive[start+len(objectStart):]
	word := func(at int) int { return int(binary.LittleEndian.Uint32(object[at:])) }
	block := func(i int) int { return word(blockOffsets + 4*i) }
	err = ErrObjectFormat
	for i, at := 0, block(firstDefinition); at < block(endOfDefinition); i, at = i+1, at+symbolSize {
		symbol, isName := bytes.CutPrefix(object[word(at+4):][:word(at)], []byte(nameSymbol))
		if !isName {
			continue
		}
		index := block(dataIndexBlock) + 4*i
		if !renameRecord(object[block(dataBlock):][word(index):word(index+4)], symbol, rename) {
			return ErrObjectFormat
		}
		err = nil
	}
	return err
}

// renameRecord rewrites a name record: a byte of flags, the name's length, the name, and perhaps a tag.
// It reports whether the record agrees with its symbol.
func renameRecord(record, symbol []byte, rename func(string) string) bool {
	if record[0]&nameHasPackage != 0 {
		return true // It names an unexported method, and its symbol has only a number.
	}
	length, width := binary.Uvarint(record[1:])
	name, rest := record[1+width:][:length], record[1+width+int(length):]
	if !bytes.HasPrefix(symbol, name) {
		return false
	}
	// A type's name is stored with a star. The other names are those of methods and fields.
	if bytes.HasPrefix(name, []byte("*")) || record[0]&nameIsEmbedded != 0 {
		renamed := rename(string(name))
		copy(record[1:], append(append(binary.AppendUvarint(nil, uint64(len(renamed))), renamed...), rest...))
	}
	return true
}
