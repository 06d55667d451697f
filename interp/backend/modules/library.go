package modules

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// newLibrary reads the types of the imported packages and of those that they mention, and writes the plugin's source.
func newLibrary(paths []string, packages []Package) (library *Library, err error) {
	library = &Library{Packages: packages}
	source := &librarySource{}
	mentioned := map[string]bool{}
	for _, pkg := range slices.Backward(packages) { // Each comes before those that it may mention.
		isImported := slices.Contains(paths, pkg.Path)
		if isImported {
			source.Imported = append(source.Imported, pkg.LinkPath)
		}
		source.Sentinels = append(source.Sentinels, findSentinels(pkg)...)
		if pkg.Standard {
			continue
		}
		if !isImported && !mentioned[pkg.LinkPath] {
			library.Exports = append(library.Exports, imports.Export{Path: pkg.LinkPath})
			continue
		}
		declared, export, err := readTypes(pkg, packages)
		if err != nil {
			return nil, fmt.Errorf("reading the types of %s: %w", pkg.Path, err)
		}
		library.Exports = append(library.Exports, export)
		for _, path := range export.Mentions {
			mentioned[path] = true
		}
		if isImported {
			source.Tables = append(source.Tables, table{pkg.LinkPath, casesOf(declared)})
		}
	}
	library.Source, err = source.text()
	return library, err
}

func casesOf(pkg *types.Package) (cases []tableCase) {
	for _, name := range pkg.Scope().Names() {
		if format := imports.TableEntry(pkg.Scope().Lookup(name)); format != "" {
			cases = append(cases, tableCase{name, format})
		}
	}
	return cases
}

// readTypes reads the compiler's export data, and writes it again without the private names that only inlining needs.
func readTypes(pkg Package, all []Package) (*types.Package, imports.Export, error) {
	export := imports.Export{Path: pkg.LinkPath}
	archive, err := os.ReadFile(pkg.Archive)
	if err != nil {
		return nil, export, err
	}
	section, err := gcexportdata.NewReader(bytes.NewReader(archive)) //nolint:staticcheck // It is in an archive.
	if err != nil {
		return nil, export, err
	}
	declared, err := gcexportdata.Read(section, token.NewFileSet(), map[string]*types.Package{}, pkg.LinkPath)
	if err != nil {
		return nil, export, err
	}
	var data bytes.Buffer
	if err := gcexportdata.Write(&data, nil, declared); err != nil {
		return nil, export, err
	}
	export.Data = data.Bytes()
	touched := map[string]*types.Package{}
	if _, err := gcexportdata.Read(bytes.NewReader(export.Data), token.NewFileSet(), touched, pkg.LinkPath); err != nil {
		return nil, export, err
	}
	public := stdlib.Paths()
	for _, other := range all {
		isImportable := !other.Standard || slices.Contains(public, other.Path)
		if touched[other.LinkPath] != nil && other.LinkPath != pkg.LinkPath && isImportable {
			export.Mentions = append(export.Mentions, other.LinkPath)
		}
	}
	return declared, export, nil
}
