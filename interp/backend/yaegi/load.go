package yaegi

import (
	"fmt"
	"go/token"
	"io"
	"reflect"
	"unsafe"

	"github.com/traefik/yaegi/interp"

	"github.com/ferro/ferro/interp/backend/yaegi/internal/emit"
	"github.com/ferro/ferro/interp/backend/yaegi/internal/support"
	"github.com/ferro/ferro/interp/front/abi"
)

// hookPath is where yaegi looks for its conversion hook.
const hookPath = "github.com/traefik/yaegi/yaegi"

// Load gives the program a fresh interpreter and fresh package-level variables.
//
// onPanic, unless nil, is called on a panicking goroutine for each of the unit's frames that the panic reaches,
// innermost first and before that frame's deferred calls, with the position that the frame was at.
// The methods of the program's types can be called through interfaces once the entry has returned.
func (p *Program) Load(onPanic func(token.Position)) (abi.Entry, error) {
	unit := &support.Unit{Sites: p.normal.Sites, OnPanic: onPanic}
	if err := p.compile(unit); err != nil {
		return nil, &Refusal{Why: fmt.Sprintf("yaegi rejects it (%v)", err), Instead: "write it more simply"}
	}
	entry := funcOf[abi.Entry](p.normal.Entry.Value(unit, nil))
	return func(link func(string, unsafe.Pointer)) {
		if p.normal.Init != nil {
			p.bindMethods(unit)
			funcOf[func()](p.normal.Init.Value(unit, nil))()
		}
		entry(link)
		// Methods are bound only now, because other goroutines may call them at once, and they may call the host, which the
		// entry has just linked.
		p.bindMethods(unit)
	}, nil
}

func funcOf[F any](fn unsafe.Pointer) F { return *(*F)(unsafe.Pointer(&fn)) }

func (p *Program) bindMethods(unit *support.Unit) {
	for _, method := range p.normal.Methods {
		method.Code.Bind(unit, method.Slot)
	}
}

func (p *Program) compile(unit *support.Unit) (err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("%v", problem)
		}
	}()
	helpers := make(map[string]reflect.Value, len(p.normal.Symbols))
	for name, symbol := range p.normal.Symbols {
		helpers[name] = symbol(unit)
	}
	yaegi := interp.New(interp.Options{Stdout: io.Discard, Stderr: io.Discard})
	if err := yaegi.Use(interp.Exports{
		emit.HelperPath + "/" + emit.HelperPath: helpers,
		hookPath:                                {"convert": reflect.ValueOf(support.Convert)},
	}); err != nil {
		return err
	}
	if _, err := yaegi.Eval(p.normal.Source); err != nil {
		return err
	}
	functions := yaegi.Symbols("main")["main"]
	for number := range p.normal.Functions {
		unit.Functions = append(unit.Functions, functions[emit.FunctionName(number)])
	}
	return nil
}
