// Package imports holds the packages that code can import: the standard library, and those of modules, which are
// added as they are built.
//
// A module's package is known here by its link path, which is the path that it was compiled under. That is its import
// path, with a prefix where two packages of one path must live in the same process (see package modules). Units import
// by link path, so old code keeps the old package after a reload.
//
// The set only grows, and it is shared by the whole process, as the loaded code is.
package imports

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"sync"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/ferro/ferro/interp/front/stdlib"
)

// Export is the types of one package of a module.
type Export struct {
	Path     string   // its link path
	Data     []byte   // as gcexportdata writes it; nil if no imported package mentions this one
	Mentions []string // the link paths of the other packages that its declarations mention
}

var (
	mu      sync.Mutex
	exports = map[string]Export{}
	decoded = map[string]*types.Package{}
)

// Add makes packages importable. Each package of a module that one of them mentions must be added no later.
func Add(added []Export) {
	mu.Lock()
	defer mu.Unlock()
	for _, export := range added {
		if exports[export.Path].Data == nil {
			exports[export.Path] = export
		}
	}
}

// IsFromModule reports whether a link path names a package that has been added.
func IsFromModule(path string) bool {
	mu.Lock()
	defer mu.Unlock()
	_, found := exports[path]
	return found
}

// Import returns a package by its link path. Every call gives the same one, which concurrent type checks may share and
// nobody may change.
func Import(path string) (*types.Package, error) {
	if !IsFromModule(path) {
		return stdlib.Import(path)
	}
	mu.Lock()
	defer mu.Unlock()
	return decode(path)
}

// decode reads the mentioned packages first. Decoding would add to one that is incomplete, which a checker may be
// reading.
func decode(path string) (*types.Package, error) {
	if pkg := decoded[path]; pkg != nil {
		return pkg, nil
	}
	export, isFromModule := exports[path]
	if !isFromModule {
		return stdlib.Import(path)
	}
	known := map[string]*types.Package{}
	for _, mentioned := range export.Mentions {
		pkg, err := decode(mentioned)
		if err != nil {
			return nil, err
		}
		known[mentioned] = pkg
	}
	pkg, err := gcexportdata.Read(bytes.NewReader(export.Data), token.NewFileSet(), known, path)
	if err != nil {
		return nil, fmt.Errorf("reading the types of %s: %w", path, err)
	}
	decoded[path] = pkg
	return pkg, nil
}
