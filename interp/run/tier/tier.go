// Package tier decides whether a unit is interpreted or compiled, loads it, and links it to the host.
package tier

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/interp/backend/plugin"
	"github.com/ferro/ferro/interp/backend/yaegi"
	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/source"
	"github.com/ferro/ferro/interp/run/control"
)

// The values of ferro.tier.
const (
	Auto        = "auto"
	Native      = "native"
	Interpreted = "interpreted"
)

// Links holds, by name, the values that the host stores in a unit's variables.
type Links map[string]any

// Unit is a loaded unit.
type Unit struct {
	Plugin    string // its file; empty if it is interpreted
	Key       string // its Origin's, if anything watches
	functions map[string]unsafe.Pointer
}

// Function returns a function that the unit exports. F must have its signature.
func Function[F any](u *Unit, name string) F {
	function := u.functions[name]
	return *(*F)(unsafe.Pointer(&function))
}

// Loader is safe for concurrent use.
type Loader struct {
	Mode     string
	Compiler *plugin.Compiler
	Links    Links
}

// Compiles returns the compiler's version, or why it is not used.
func (l *Loader) Compiles() (version string, missing error) {
	if l.Mode == Interpreted {
		return "", errors.New("ferro.tier is interpreted")
	}
	return l.Compiler.Available()
}

// Load makes a unit ready in whichever tier can answer first.
func (l *Loader) Load(ctx context.Context, text string) (*Unit, error) {
	if unit := l.Cached(text); unit != nil {
		return unit, nil
	}
	if unit, err := l.Interpret(text); unit != nil || err != nil {
		return unit, err
	}
	return l.Compile(ctx, text)
}

// Interpret loads a unit in the interpreter. It returns neither a unit nor an error if the compiler should take it.
func (l *Loader) Interpret(text string) (*Unit, error) {
	if l.Mode == Native {
		return nil, nil
	}
	program, err := yaegi.Prepare(text)
	if err != nil || program.Isolated() != nil {
		_, missing := l.Compiles()
		if missing == nil {
			return nil, nil
		}
		if err != nil {
			return nil, refused(err, missing)
		}
	}
	entry, err := program.Load(control.Unwinding)
	if _, missing := l.Compiles(); err != nil && missing != nil {
		return nil, refused(err, missing)
	} else if err != nil {
		return nil, nil
	}
	types, exposed := program.Types()
	return announce(l.link(entry, ""), Origin{Text: text, Types: types, Exposed: exposed}), nil
}

// Refuse returns the error for a unit that the interpreter cannot run, where there is no compiler.
func (l *Loader) Refuse(text string) error {
	_, missing := l.Compiles()
	_, err := yaegi.Prepare(text)
	return refused(err, missing)
}

// NeedsCompiler says why the interpreter cannot run a unit, or is nil.
func NeedsCompiler(text string) *yaegi.Refusal {
	_, err := yaegi.Prepare(text)
	if refusal, ok := errors.AsType[*yaegi.Refusal](err); ok || err == nil {
		return refusal
	}
	return &yaegi.Refusal{Why: err.Error()}
}

func refused(err, missing error) error {
	refusal, ok := errors.AsType[*yaegi.Refusal](err)
	if !ok {
		return err
	}
	place := token.Position{Filename: refusal.Pos.Filename, Line: refusal.Pos.Line}
	return &source.Error{Pos: place, Hint: abi.Unmark(refusal.Instead),
		Message: fmt.Sprintf("this needs the Go compiler: %s (%v)", abi.Unmark(refusal.Why), missing)}
}

// Cached loads a unit if it has been compiled before, else returns nil.
func (l *Loader) Cached(text string) *Unit {
	if l.Mode == Interpreted {
		return nil
	}
	path := l.Compiler.Cached(text)
	if path == "" {
		return nil
	}
	unit, _ := l.Open(path, text)
	return unit
}

// Compile builds a unit, unless it is cached, and loads it.
func (l *Loader) Compile(ctx context.Context, text string) (*Unit, error) {
	if _, missing := l.Compiles(); missing != nil {
		return nil, fmt.Errorf("ferro.tier is %s, and there is no compiler: %w", l.Mode, missing)
	}
	path, err := l.Compiler.Build(ctx, text)
	if err != nil {
		return nil, located(err)
	}
	return l.Open(path, text)
}

var compilerMessage = regexp.MustCompile(`(?m)^(/ferro-input/\d+):(\d+)(?::\d+)?: (.*)$`)

// located points at the user's line when the compiler finds a fault that go/types does not look for.
func located(err error) error {
	if failed, ok := errors.AsType[*plugin.Error](err); ok {
		if match := compilerMessage.FindStringSubmatch(failed.Output); match != nil {
			line, _ := strconv.Atoi(match[2])
			return source.Errorf(token.Position{Filename: match[1], Line: line}, "%s", abi.Unmark(match[3]))
		}
	}
	return err
}

// opened holds each plugin's func() (*Unit, error). A process can load a plugin only once.
var opened sync.Map

// Open loads the file of the plugin that was built from text.
func (l *Loader) Open(path, text string) (*Unit, error) {
	open, _ := opened.LoadOrStore(path, sync.OnceValues(func() (*Unit, error) {
		entry, err := plugin.Open(path)
		if err != nil {
			os.Remove(path) // if it is damaged, the next process builds it again
			return nil, fmt.Errorf("cannot load compiled code: %w", err)
		}
		return announce(l.link(entry, path), Origin{Text: text, Plugin: path, Code: reflect.ValueOf(entry).Pointer()}), nil
	}))
	return open.(func() (*Unit, error))()
}

func (l *Loader) link(entry abi.Entry, path string) *Unit {
	unit := &Unit{Plugin: path, functions: map[string]unsafe.Pointer{}}
	entry(func(name string, variable unsafe.Pointer) {
		if value, ok := l.Links[name]; ok {
			reflect.NewAt(reflect.TypeOf(value), variable).Elem().Set(reflect.ValueOf(value))
		} else {
			unit.functions[name] = *(*unsafe.Pointer)(variable)
		}
	})
	return unit
}
