// Package stdlib holds the types of Go's standard library, so that code can be checked on a machine without Go.
//
// The binary embeds a zip file of export data for each Go release that it knows, which go generate makes. A package is
// decoded when it is first imported, so start-up pays nothing. Every import of a path gives the same *types.Package,
// which is complete before it is returned and never changes, so concurrent type checks can share it.
package stdlib

//go:generate go run ./internal/gen

import (
	"archive/zip"
	"embed"
	"fmt"
	"go/token"
	"go/types"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// archives has a zip file for each Go release, with an entry of export data for each public package. An entry's comment
// lists the public packages that its declarations mention.
//
//go:embed export/*.zip
var archives embed.FS

// openArchive returns the archive of the release that users get, without copying it.
func openArchive() (*zip.Reader, error) {
	file, err := archives.Open("export/" + goruntime.Language() + ".zip")
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return zip.NewReader(file.(io.ReaderAt), info.Size())
}

type index struct {
	entries map[string]*zip.File
	paths   []string
}

var openIndex = sync.OnceValue(func() index {
	archive, err := openArchive()
	if err != nil {
		panic("stdlib: the embedded export data is damaged: " + err.Error())
	}
	ix := index{entries: map[string]*zip.File{}, paths: []string{"unsafe"}}
	for _, entry := range archive.File {
		switch path, platform, isSpecific := strings.Cut(entry.Name, "@"); {
		case !isSpecific:
			ix.entries[path] = entry
			ix.paths = append(ix.paths, path)
		case platform == runtime.GOOS+"/"+runtime.GOARCH:
			ix.entries[path] = entry // It comes after the one for linux/amd64.
		}
	}
	slices.Sort(ix.paths)
	return ix
})

var (
	mu      sync.Mutex
	decoded = map[string]*types.Package{}
	// imported has the packages that Import has returned, so that asking again never waits for another to be decoded.
	imported sync.Map
)

// Paths returns the import paths of the public packages, sorted.
func Paths() []string { return slices.Clone(openIndex().paths) }

// Import returns a public package. Every call gives the same one, which concurrent type checks may share
// and nobody may change. Its objects have no positions.
func Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg, ok := imported.Load(path); ok {
		return pkg.(*types.Package), nil
	}
	mu.Lock()
	defer mu.Unlock()
	pkg, err := decode(path)
	if err == nil {
		imported.Store(path, pkg)
	}
	return pkg, err
}

// Preload decodes the packages that nearly every first cell needs. It is meant to run while the API is being parsed,
// so it starts with the two that the API imports.
func Preload() {
	for _, path := range []string{"iter", "time", "fmt", "os"} {
		_, _ = Import(path) // Whoever needs the package gets the error.
	}
}

// Importer is Import as a types.Importer.
type Importer struct{}

// Import implements types.Importer.
func (Importer) Import(path string) (*types.Package, error) { return Import(path) }

func decode(path string) (*types.Package, error) {
	entry := openIndex().entries[path]
	if entry == nil {
		return nil, fmt.Errorf("package %s is not in the standard library", path)
	}
	if pkg := decoded[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	// Decoding adds to the packages that it mentions unless they are complete, and a checker may be reading them.
	for mentioned := range strings.FieldsSeq(entry.Comment) {
		if _, err := decode(mentioned); err != nil {
			return nil, err
		}
	}
	data, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("reading the types of %s: %w", path, err)
	}
	defer func() { _ = data.Close() }()
	pkg, err := gcexportdata.Read(data, token.NewFileSet(), decoded, path)
	if err != nil {
		return nil, fmt.Errorf("reading the types of %s: %w", path, err)
	}
	adaptToPlatform(pkg)
	return pkg, nil
}
