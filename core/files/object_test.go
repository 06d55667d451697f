package files

import "testing"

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
		wantError(t, errorOf(read[shelf](Object, file(t, "changed", whole[:i]+string([]byte{whole[i] ^ 1})+whole[i+1:]))), "/changed")
	}
	wantError(t, errorOf(read[shelf](Object, file(t, "later", objectMagic+"\x09"))), "version 9")
}
