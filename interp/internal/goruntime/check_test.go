package goruntime

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEachAssumptionHolds(t *testing.T) {
	for _, assumption := range assumptions {
		if !assumption.holds() {
			t.Error(&assumption.Mismatch)
		}
	}
}

func TestThisReleaseIsKnown(t *testing.T) {
	if caveat := Caveat(); caveat != "" {
		t.Errorf("%s\nCONTRIBUTING.md has the steps for a new release.", caveat)
	}
}

func TestWhatIsSaidOfARelease(t *testing.T) {
	for _, c := range []struct {
		version  string
		mismatch *Mismatch
		want     string
	}{
		{"go1.26.8", nil, ""},
		{"go1.26.8 (Red Hat 1.26.8-1.el9) X:strictfipsruntime", nil, ""},
		{"go1.27rc1", nil, ""},
		{"go1.27.3-X:nogreenteagc", nil, ""},
		{"go1.99.0", nil, "built with go1.99.0, which it does not know: it offers the language and library of go1."},
		{"devel go1.99-abcdef", nil, "which it does not know"},
		{"go1.99.0", &Mismatch{Part: "type descriptors"}, "every cell waits for the compiler"},
		{"go1.27.9", &Mismatch{Part: "stacks", StopsPlugins: true}, "stacks are not as ferro expects, so no code can run"},
	} {
		if got := caveat(c.version, c.mismatch); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.version, got, c.want)
		}
	}
}

func TestCompiledTypesAreFoundByNameAndAddress(t *testing.T) {
	for _, want := range []reflect.Type{reflect.TypeFor[time.Time](), reflect.TypeFor[[]sampleStruct]()} {
		if got := TypesNamed(want.String()); !slices.Contains(got, want) {
			t.Errorf("the types named %v are %v", want, got)
		}
	}
	code, descriptor := reflect.ValueOf(TypesNamed).Pointer(), uintptr(DescriptorOf(reflect.TypeFor[sampleStruct]()))
	if sections := TypeSections(); len(sections) != 1 || sections[0] < code || sections[0] > descriptor {
		t.Errorf("types start at %x, with code at %x and a type at %x", sections, code, descriptor)
	}
}

func TestRenameTypes(t *testing.T) {
	dir := t.TempDir()
	const source = `package p
type InnerXX struct{}
type OuterXX struct { InnerXX "tag"; FieldXX int }
var V any = OuterXX{}`
	if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	object := filepath.Join(dir, "p.a")
	compile := exec.Command("go", "tool", "compile", "-p", "p", "-o", object, filepath.Join(dir, "p.go"))
	if out, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	archive, err := os.ReadFile(object)
	if err != nil {
		t.Fatal(err)
	}
	rename := func(name string) string { return strings.ReplaceAll(name, "XX", "") }

	// A header that has grown by a word moves every offset.
	magic := []byte(objectMagic)
	for _, changed := range [][]byte{
		bytes.Replace(archive, magic, append(slices.Clone(magic), 0, 0, 0, 0), 1),
		bytes.Replace(archive, magic, []byte("\x00go199ld"), 1),
	} {
		if err := RenameTypes(changed, rename); !errors.Is(err, ErrObjectFormat) {
			t.Errorf("another format gave %v", err)
		}
	}

	if err := RenameTypes(archive, rename); err != nil {
		t.Fatal(err)
	}
	for _, record := range []string{"\x08*p.Outer", "\x05Inner\x03tag", "\x07FieldXX"} {
		if !bytes.Contains(archive, []byte(record)) {
			t.Errorf("there is no record %q", record)
		}
	}
}
