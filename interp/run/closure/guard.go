package closure

import (
	"context"
	"errors"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/interp/run/control"
)

// Guard runs engine code that calls users' methods through an interface. They have captured nothing.
func Guard(task kernel.Task, run func()) { guard(noVariables{}, task, run) }

func guard(variables control.Kernel, task kernel.Task, run func()) {
	scope := (&control.Scope{Kernel: variables, Task: task}).Start(contextOf(task))
	outer, returned := scope.NewThread().Enter(), false
	defer func() {
		defer scope.Close()
		defer outer.Enter()
		if !returned {
			panic(control.Failed(recover()))
		}
	}()
	run()
	// fmt would have printed a panic as if it were data.
	returned = scope.Stopped() == nil
}

func contextOf(task kernel.Task) context.Context {
	if cancellable, ok := task.(interface{ Context() context.Context }); ok {
		return cancellable.Context()
	}
	return context.Background()
}

type noVariables struct{}

func (noVariables) Variable(int) unsafe.Pointer {
	control.Abort(errors.New("a method of an element uses a variable of the shell that did not go to the task"))
	return nil
}

func (noVariables) Broadcast(_ reflect.Type, value unsafe.Pointer) unsafe.Pointer { return value }
