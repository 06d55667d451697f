// Package tier decides whether a unit is interpreted or compiled, loads it, and links it to the host.
//
// policy.go has every rule for the choice. The rest carries it out: a Loader prepares a unit for yaegi or builds it as
// a plugin, and then fills in the unit's host variables and takes its exported functions.
// The two tiers run the same text on the same memory, so callers can swap one loaded unit for the other at any time
// between two calls.
//
// Plugins belong to the process, not to a shell: each is opened once, and none is ever unloaded.
package tier

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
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
	Plugin    string // Identifies its plugin. It is empty if the unit is interpreted.
	Key       string // its Origin's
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
	Warn     func(error) // May be nil.
	Prebuilt Prebuilt    // Its plugins are used even where there is no compiler. May be nil.

	warning sync.Once
}

var errInterpreted = errors.New("ferro.tier is interpreted")

// IsByChoice reports whether the reason that there is no compiler is a setting of the user's.
func IsByChoice(missing error) bool {
	return errors.Is(missing, errInterpreted) || errors.Is(missing, plugin.ErrTurnedOff)
}

// Compiles returns the compiler's version, or why it is not used.
func (l *Loader) Compiles() (version string, missing error) {
	if l.Mode == Interpreted {
		return "", errInterpreted
	}
	return l.Compiler.Available()
}

func (l *Loader) hasCompiler() bool {
	_, missing := l.Compiles()
	return missing == nil
}

// Interpret loads a unit in the interpreter. It returns neither a unit nor an error if the compiler should take it.
func (l *Loader) Interpret(text string) (*Unit, error) {
	if l.Mode == Native {
		return nil, nil
	}
	program, err := yaegi.Prepare(text)
	if prefersCompiler(program, err) && l.hasCompiler() {
		return nil, nil
	}
	if err == nil && program.Isolated() != nil && len(l.Prebuilt) > 0 { // It could not share values with those plugins.
		_, missing := l.Compiles()
		return nil, refused(program.Isolated(), missing)
	}
	var entry abi.Entry
	if err == nil {
		entry, err = program.Load(control.Unwinding)
	}
	if err != nil {
		if _, missing := l.Compiles(); missing != nil {
			return nil, refused(err, missing)
		}
		return nil, nil
	}
	types, exposed := program.Types()
	return announce(l.link(entry, ""), Origin{Text: text, Types: types, Exposed: exposed}), nil
}

// refuse returns the error for a unit that the interpreter cannot run, where there is no compiler.
func (l *Loader) refuse(text string) error {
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
	image := l.Compiler.Cached(text)
	if image == nil {
		return nil
	}
	unit, _ := l.open(image, text)
	return unit
}

// Compile builds a unit, unless it is cached, and loads it.
func (l *Loader) Compile(ctx context.Context, text string) (*Unit, error) {
	if _, missing := l.Compiles(); missing != nil {
		return nil, fmt.Errorf("ferro.tier is %s, and there is no compiler: %w", l.Mode, missing)
	}
	if unit := alreadyOpen(text); unit != nil {
		return unit, nil
	}
	unit, err := l.build(ctx, text)
	if _, isUsersFault := errors.AsType[*source.Error](err); err != nil && !isUsersFault &&
		ctx.Err() == nil && !anyOpen() {
		l.Compiler.GiveUpIfBroken(ctx)
	}
	return unit, err
}

func (l *Loader) build(ctx context.Context, text string) (*Unit, error) {
	image, err := l.Compiler.Build(ctx, text)
	if err != nil {
		return nil, located(err)
	}
	return l.open(image, text)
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

// opened holds the compiled units by the hash of their text, because a process can load a plugin only once.
var (
	opening sync.Mutex
	opened  sync.Map
)

func alreadyOpen(text string) *Unit {
	unit, _ := opened.Load(hashOf(text))
	known, _ := unit.(*Unit)
	return known
}

func anyOpen() bool {
	for range opened.Range {
		return true
	}
	return false
}

// OpenImage loads a plugin that another process has built from text, by way of the folder dir.
func (l *Loader) OpenImage(image []byte, text, dir string) (*Unit, error) {
	return l.openOnce(text, func() (*plugin.Loaded, error) { return plugin.Open(image, dir) })
}

// open loads a plugin of the compiler's own. One that does not load is dropped from the cache, to be built again.
func (l *Loader) open(image []byte, text string) (*Unit, error) {
	unit, err := l.openOnce(text, func() (*plugin.Loaded, error) { return l.Compiler.Open(image) })
	if err != nil {
		l.Compiler.Forget(text)
	}
	return unit, err
}

func (l *Loader) openOnce(text string, load func() (*plugin.Loaded, error)) (*Unit, error) {
	opening.Lock()
	defer opening.Unlock()
	if unit := alreadyOpen(text); unit != nil {
		return unit, nil
	}
	loaded, err := load()
	if err != nil {
		return nil, fmt.Errorf("cannot load compiled code: %w", err)
	}
	unit := l.link(loaded.Entry, hashOf(text))
	announce(unit, Origin{Text: text, Plugin: loaded.Image, Code: reflect.ValueOf(loaded.Entry).Pointer()})
	opened.Store(hashOf(text), unit)
	return unit, nil
}

func (l *Loader) link(entry abi.Entry, pluginName string) *Unit {
	unit := &Unit{Plugin: pluginName, functions: map[string]unsafe.Pointer{}}
	entry(func(name string, variable unsafe.Pointer) {
		if value, ok := l.Links[name]; ok {
			reflect.NewAt(reflect.TypeOf(value), variable).Elem().Set(reflect.ValueOf(value))
		} else if sentinel, ok := strings.CutPrefix(name, abi.SentinelPrefix); ok {
			batch.NameSentinel(sentinel, *(*error)(variable))
		} else {
			unit.functions[name] = *(*unsafe.Pointer)(variable)
		}
	})
	return unit
}
