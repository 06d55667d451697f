package tier

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/interp/backend/modules"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Library is a loaded plugin of imported packages. A library is loaded before any unit that uses its packages. Such a
// unit's plugin holds the same packages again, and the system's loader gives it the library's variables and types.
type Library struct {
	Key     string // Its Origin's, if anything watches.
	Exports []imports.Export
}

var libraries struct {
	sync.Mutex
	loaded []Library
}

// Libraries lists the libraries of this process, in the order in which they were loaded.
func Libraries() []Library {
	libraries.Lock()
	defer libraries.Unlock()
	return slices.Clip(libraries.loaded)
}

// LoadLibrary links a library, unless it is cached, and loads it. That runs the initialisers of its packages.
func (l *Loader) LoadLibrary(ctx context.Context, library *modules.Library) (err error) {
	if alreadyOpen(library.Source) != nil {
		return nil
	}
	image := l.Prebuilt[hashOf(library.Source)]
	if image == nil {
		image, err = l.Compiler.Build(ctx, library.Source)
		if err != nil {
			return err
		}
	}
	modules.NoteLoading(library)
	_, err = OpenLibrary(library.Exports, func() (*Unit, error) { return l.open(image, library.Source) })
	return err
}

// OpenLibrary calls open to load a library's plugin, and makes its packages known to the interpreter.
func OpenLibrary(exports []imports.Export, open func() (*Unit, error)) (_ *Unit, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			path := imports.PathOfFunction(goruntime.InitialisingFunction())
			modules.NoteFailedInit(path)
			err = fmt.Errorf("%s panicked while it was being initialised: %v", path, problem)
		}
	}()
	clearDefaultMux()
	unit, err := open()
	if err != nil {
		return nil, err
	}
	imports.Add(exports)
	imports.AddTables(Function[func() map[string]imports.Table](unit, modules.TablesName)())
	for name, value := range Function[func() map[string]any](unit, modules.SentinelsName)() {
		if sentinel, ok := value.(error); ok {
			batch.NameSentinel(name, sentinel)
		}
	}
	libraries.Lock()
	defer libraries.Unlock()
	libraries.loaded = append(libraries.loaded, Library{unit.Key, exports})
	return unit, nil
}

// clearDefaultMux takes away the debug pages that ferro's own gRPC has registered, and that ferro never serves. The
// user's copy of gRPC would panic on finding them there.
var clearDefaultMux = sync.OnceFunc(func() {
	const page = "/debug/requests"
	if _, pattern := http.DefaultServeMux.Handler(&http.Request{URL: &url.URL{Path: page}}); pattern == page {
		http.DefaultServeMux = http.NewServeMux()
	}
})
