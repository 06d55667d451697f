package modules

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/ferro/ferro/interp/front/abi"
)

// The functions that a library's plugin exports.
const (
	// TablesName is a func() map[string]imports.Table, which gives the table of each imported package by its link path.
	TablesName = "tables"
	// SentinelsName is a func() map[string]any, which gives by name the values of the variables that may be errors.
	SentinelsName = "sentinels"
)

// librarySource is what a library's plugin is written from.
type librarySource struct {
	Imported  []string // The link paths of the packages to initialise.
	Tables    []table
	Sentinels []sentinel

	Named []string // The link paths of the packages whose names it uses.
}

type table struct {
	LinkPath string
	Cases    []tableCase
}

type tableCase struct {
	Name   string
	Format string // Of the expression that stands for the name.
}

const libraryTemplate = `package main

import (
	"unsafe"
{{- range .Imported}}
	_ "{{.}}"
{{- end}}
{{- range $i, $path := .Named}}
	p{{$i}} "{{$path}}"
{{- end}}
)
{{range $i, $s := .Sentinels}}{{if not .IsExported}}
//go:linkname private{{$i}} {{.Symbol}}
var private{{$i}} error
{{end}}{{end}}
func sentinels() map[string]any {
	return map[string]any{
{{- range $i, $s := .Sentinels}}
		"{{.LinkPath}}.{{.Name}}": {{if .IsExported}}{{$.Qualify .LinkPath .Name}}{{else}}private{{$i}}{{end}},
{{- end}}
	}
}
{{range $i, $table := .Tables}}
func table{{$i}}(name string) any {
	switch name {
{{- range .Cases}}
	case "{{.Name}}":
		return {{printf .Format ($.Qualify $table.LinkPath .Name)}}
{{- end}}
	}
	return nil
}
{{end}}
func tables() map[string]func(string) any {
	return map[string]func(string) any{
{{- range $i, $table := .Tables}}
		"{{.LinkPath}}": table{{$i}},
{{- end}}
	}
}

func ` + abi.EntryName + `(link func(name string, variable unsafe.Pointer)) {
	tables, sentinels := tables, sentinels
	link("` + TablesName + `", unsafe.Pointer(&tables))
	link("` + SentinelsName + `", unsafe.Pointer(&sentinels))
}
`

// Qualify writes an exported name of one of the named packages.
func (s *librarySource) Qualify(linkPath, name string) string {
	return fmt.Sprintf("p%d.%s", slices.Index(s.Named, linkPath), name)
}

func (s *librarySource) text() (string, error) {
	for _, t := range s.Tables {
		if len(t.Cases) > 0 {
			s.Named = append(s.Named, t.LinkPath)
		}
	}
	for _, variable := range s.Sentinels {
		if variable.IsExported() {
			s.Named = append(s.Named, variable.LinkPath)
		}
	}
	slices.Sort(s.Named)
	s.Named = slices.Compact(s.Named)
	var text strings.Builder
	err := template.Must(template.New("library").Parse(libraryTemplate)).Execute(&text, s)
	return text.String(), err
}
