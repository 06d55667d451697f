package files

import (
	"bytes"
	"encoding/binary"
	"reflect"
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
		wantError(t, errorOf(read[shelf](Object, file(t, "changed", whole[:i]+string([]byte{whole[i] ^ 4})+whole[i+1:]))),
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

func TestObjectFilesTellFieldsApartByTheirWholeNames(t *testing.T) {
	dir := t.TempDir() + "/out"
	must(t, save(local, Object, dir, [][]struct{ XMin int }{{{1}}}))
	wantError(t, errorOf(read[struct{ Min int }](Object, dir)), "holds struct{XMin int}, not struct{Min int}")
}

func TestAnObjectFileOfVersion1Opens(t *testing.T) {
	const written = "ferro objects\n\x01" +
		"(\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00NL%\x8fstruct{Min int; Max int; Held interface}" +
		"H\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\xa7\xe6\x00\xae:\x00\x00\x00\x00\x00\x00\x00" +
		"\x01\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00" +
		"Bstruct { X int } bbe1de54515f82fb\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff"
	type box struct {
		XMin, Max int
		Held      any
	}
	want := box{1, 2, struct{ X int }{3}}
	batch.Register(reflect.TypeOf(want.Held))
	got, err := read[box](Object, file(t, "part-00000", written))
	must(t, err)
	equal(t, got, []box{want})
}
