package yaegi

import (
	"fmt"
	"go/token"
	"strings"
	"testing"
	"unsafe"
)

// linked is a loaded unit's shared variables, by name.
type linked map[string]unsafe.Pointer

func prepare(t testing.TB, universe *Universe, source string) *Program {
	t.Helper()
	program, err := universe.Prepare(source)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func link(t testing.TB, program *Program, onPanic func(token.Position)) linked {
	t.Helper()
	entry, err := program.Load(onPanic)
	if err != nil {
		t.Fatal(err)
	}
	variables := linked{}
	entry(func(name string, variable unsafe.Pointer) { variables[name] = variable })
	return variables
}

// unit adds the package clause and an entry that shares the given functions, and the variables whose names start with
// host.
func unit(body string, names ...string) string {
	source, entry := "package main\nimport \"unsafe\"\n"+body+"\n", ""
	for _, name := range names {
		if !strings.HasPrefix(name, "host") {
			entry += fmt.Sprintf("%sǂ := %[1]s\nlink(%[1]q, unsafe.Pointer(&%[1]sǂ))\n", name)
		} else {
			entry += fmt.Sprintf("link(%q, unsafe.Pointer(&%[1]s))\n", name)
		}
	}
	return source + "func Link(link func(name string, variable unsafe.Pointer)) {\n" + entry + "}\n"
}

func load(t testing.TB, body string, names ...string) linked {
	t.Helper()
	return link(t, prepare(t, new(Universe), unit(body, names...)), nil)
}

func get[F any](l linked, name string) F { return *(*F)(l[name]) }

func set[F any](l linked, name string, fn F) { *(*F)(l[name]) = fn }

func recovered(fn func()) (value any) {
	defer func() { value = recover() }()
	fn()
	return nil
}
