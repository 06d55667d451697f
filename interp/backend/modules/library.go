package modules

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/tools/go/gcexportdata"

	"github.com/ferro/ferro/interp/front/abi"
	"github.com/ferro/ferro/interp/front/imports"
	"github.com/ferro/ferro/interp/front/stdlib"
)

// TablesName names a library's function of type func() map[string]func(string) any, which gives the imports.Table of
// each imported package by its link path.
const TablesName = "tables"

// librarySource imports plugin for the linker's sake. Without that, it drops the initialiser of a map that only generic
// code uses, and a cell that instantiates the code would find the map empty.
const librarySource = `package main

import (
	_ "plugin"
	"unsafe"
{{- range .Standard}}
	_ {{printf "%q" .}}
{{- end}}
{{- range $i, $table := .Tables}}
	{{if .Cases}}p{{$i}}{{else}}_{{end}} {{printf "%q" .LinkPath}}
{{- end}}
)
{{range $i, $table := .Tables}}
func table{{$i}}(name string) any {
	switch name {
{{- range .Cases}}
	case "{{.Name}}":
		return {{printf .Format (printf "p%d.%s" $i .Name)}}
{{- end}}
	}
	return nil
}
{{end}}
func {{.Entry}}(link func(name string, variable unsafe.Pointer)) {
	tables := func() map[string]func(string) any {
		return map[string]func(string) any{
{{- range $i, $table := .Tables}}
			{{printf "%q" .LinkPath}}: table{{$i}},
{{- end}}
		}
	}
	link("{{.TablesName}}", unsafe.Pointer(&tables))
}
`

type table struct {
	LinkPath string
	Cases    []tableCase
}

type tableCase struct {
	Name   string
	Format string // of the expression that stands for the name
}

// newLibrary reads the types of the imported packages and of those that they mention, and writes the plugin's source.
func newLibrary(paths []string, packages []Package) (*Library, error) {
	library := &Library{Packages: packages}
	wanted := map[string]bool{}
	var tables []table
	var initialised []string
	for _, pkg := range slices.Backward(packages) { // Each comes before those that it may mention.
		isImported := slices.Contains(paths, pkg.Path)
		if pkg.Standard && isImported {
			initialised = append(initialised, pkg.Path)
		}
		if pkg.Standard || !isImported && !wanted[pkg.LinkPath] {
			continue
		}
		declared, export, err := readTypes(pkg, packages)
		if err != nil {
			return nil, fmt.Errorf("reading the types of %s: %w", pkg.Path, err)
		}
		library.Exports = append(library.Exports, export)
		for _, mentioned := range export.Mentions {
			wanted[mentioned] = true
		}
		if isImported {
			tables = append(tables, table{pkg.LinkPath, casesOf(declared)})
		}
	}
	var source strings.Builder
	err := template.Must(template.New("library").Parse(librarySource)).Execute(&source,
		map[string]any{"Tables": tables, "Standard": initialised, "Entry": abi.EntryName, "TablesName": TablesName})
	library.Source = source.String()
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
