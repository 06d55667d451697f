package plugin

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/ferro/ferro/interp/front/abi"
)

// The parts of Go's object format (cmd/internal/goobj) and of the runtime's name records (internal/abi.Name) that are
// read here.
const (
	objectMagic     = "\x00go120ld"
	blockOffsets    = len(objectMagic) + 8 + 4 // after the fingerprint and the flags
	firstDefinition = 3                        // blocks 3 to 6 define symbols
	endOfDefinition = 7
	dataIndexBlock  = 13
	dataBlock       = 16
	symbolSize      = 21

	nameSymbol     = "type:.namedata."
	hasPackageFlag = 1 << 2
	embeddedFlag   = 1 << 3
)

// unmarkTypeNames rewrites an object file so that reflection sees types and embedded fields under the names that the
// user typed. Their symbols and hashes keep the unique names, and those are what give a type its identity.
func unmarkTypeNames(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	start := bytes.LastIndex(content, []byte("\n!\n"+objectMagic))
	if start < 0 {
		return fmt.Errorf("the object files of %s have a format that this ferro does not know", release())
	}
	object := content[start+3:]
	word := func(at int) int { return int(binary.LittleEndian.Uint32(object[at:])) }
	block := func(i int) int { return word(blockOffsets + 4*i) }
	for i, at := 0, block(firstDefinition); at < block(endOfDefinition); i, at = i+1, at+symbolSize {
		if name := object[word(at+4):][:word(at)]; bytes.HasPrefix(name, []byte(nameSymbol)) {
			index := block(dataIndexBlock) + 4*i
			unmarkRecord(object[block(dataBlock):][word(index):word(index+4)])
		}
	}
	return os.WriteFile(path, content, 0o600)
}

// unmarkRecord shortens a record in place: a byte of flags, the name's length, the name, and perhaps a tag.
func unmarkRecord(record []byte) {
	length, width := binary.Uvarint(record[1:])
	name, rest := record[1+width:][:length], record[1+width+int(length):]
	// Other marked names are those of replaced methods, which must stay out of the way.
	if record[0]&hasPackageFlag == 0 && (bytes.HasPrefix(name, []byte("*")) || record[0]&embeddedFlag != 0) {
		plain := abi.Unmark(string(name))
		copy(record[1:], append(append(binary.AppendUvarint(nil, uint64(len(plain))), plain...), rest...))
	}
}
