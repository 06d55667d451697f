package yaegi

import (
	"errors"
	"fmt"
	"go/token"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"unsafe"
)

// Whole programs print, exit and crash, so the test binary runs each in a process of its own.
const (
	programVariable = "FERRO_TEST_PROGRAM"
	refusedStatus   = 77
)

func TestMain(m *testing.M) {
	if file := os.Getenv(programVariable); file != "" {
		os.Exit(runProgram(file))
	}
	os.Exit(m.Run())
}

var packageClause = regexp.MustCompile(`(?m)^package main`)

// asUnit gives a program an entry that shares its main function.
func asUnit(program string) string {
	end := packageClause.FindStringIndex(program)[1]
	return program[:end] + `; import unsafeǂ "unsafe"` + program[end:] + `
var mainǂ func()
func Link(link func(string, unsafeǂ.Pointer)) { mainǂ = main; link("main", unsafeǂ.Pointer(&mainǂ)) }
`
}

func runProgram(file string) int {
	source, err := os.ReadFile(file)
	if err != nil {
		panic(err)
	}
	program, err := Prepare(asUnit(string(source)))
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		fmt.Println(refusal)
		return refusedStatus
	} else if err != nil {
		panic(err)
	}
	if os.Getenv("FERRO_TEST_SHOW") != "" {
		fmt.Println(program.normal.Source)
	}
	entry, err := program.Load(func(token.Position) {})
	if err != nil {
		panic(err)
	}
	var main func()
	entry(func(_ string, variable unsafe.Pointer) { main = *(*func())(variable) })
	os.Args = os.Args[:1]
	main()
	return 0
}

// interpreted returns the command that interprets the program in a file.
func interpreted(t *testing.T, file string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), self)
	command.Env = append(os.Environ(), programVariable+"="+file, "GORACE=atexit_sleep_ms=0")
	return command
}
