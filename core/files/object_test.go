package files

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/ferro/ferro/core/batch"
)

func TestObjectFiles(t *testing.T) {
	type shelf struct {
		Name  string
		sizes []int
	}
	dir, want := t.TempDir()+"/out", [][]shelf{{{"a", []int{1, 2}}}, nil, make([]shelf, 2500)}
	must(t, save(local, Object, dir, want))
	got, err := glom[shelf](local, input[shelf](Object, dir))
	must(t, err)
	equal(t, got, want)
	wantError(t, errorOf(read[int](Object, dir)), "holds struct{Name string", "not int")

	whole := snapshot(t, dir)["part-00000"]
	for i := range len(whole) {
		wantError(t, errorOf(read[shelf](Object, file(t, "cut", whole[:i]))), "/cut")
		wantError(t, errorOf(read[shelf](Object, file(t, "changed", whole[:i]+string([]byte{whole[i] ^ 1})+whole[i+1:]))),
			"/changed")
	}
	wantError(t, errorOf(read[shelf](Object, file(t, "later", objectMagic+"\x09"))), "version 9")
}

func TestObjectFileNamesTheTypeThatItLacks(t *testing.T) {
	dir := t.TempDir() + "/out"
	must(t, save(local, Object, dir, [][]any{{uint16(7)}}))
	whole := []byte(snapshot(t, dir)["part-00000"])
	// The batch is the frame before the empty one. It is made to name a type that nothing has registered.
	header := binary.Size(frameHeader{})
	start := len(objectMagic) + 1 + header + len(batch.For[any]().Layout())
	content := whole[start+header : len(whole)-header]
	copy(content, bytes.Replace(content, []byte("uint16"), []byte("main.T"), 1))
	_, err := binary.Encode(whole[start:], binary.LittleEndian, frameHeader{uint64(len(content)), 1, checksum(1, content)})
	must(t, err)
	wantError(t, errorOf(read[any](Object, file(t, "other", string(whole)))),
		"holds a T inside an interface", "[]any{*new(T)}")
}
