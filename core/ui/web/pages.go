package web

import (
	"bytes"
	"embed"
	"errors"
	"html/template"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed static templates
var assets embed.FS

// Frame is what surrounds the content of a page.
type Frame struct {
	Title        string
	Role         string // such as "driver"
	Name, Detail string // of the application or process
	Base         string // the path that links are relative to, with a slash at its end
	Tabs         []Tab
	Notice       string
	Live         bool // whether the page keeps itself up to date
}

// Tab is a link at the top of a page.
type Tab struct {
	Name, Path string
	Current    bool
}

// Pages is a set of templates, which are parsed when they are first used.
type Pages struct{ parsed func() *template.Template }

// NewPages takes the templates/*.html of files. They may use this package's templates and functions.
func NewPages(files fs.FS) *Pages {
	return &Pages{sync.OnceValue(func() *template.Template {
		shared := template.Must(template.New("").Funcs(functions()).ParseFS(assets, "templates/*.html"))
		return template.Must(shared.ParseFS(files, "templates/*.html"))
	})}
}

// Render replies with the template of that name, inside the frame.
func (p *Pages) Render(w http.ResponseWriter, frame Frame, name string, data any) {
	p.render(w, http.StatusOK, frame, name, data)
}

// NotFound replies with a page that says what is missing.
func (p *Pages) NotFound(w http.ResponseWriter, frame Frame, message string) {
	frame.Title, frame.Live = "Not found", false
	p.render(w, http.StatusNotFound, frame, "not-found", message)
}

func (p *Pages) render(w http.ResponseWriter, code int, frame Frame, name string, data any) {
	var page bytes.Buffer
	t := p.parsed()
	err := errors.Join(t.ExecuteTemplate(&page, "header", frame), t.ExecuteTemplate(&page, name, data),
		t.ExecuteTemplate(&page, "footer", frame))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(code)
	_, _ = page.WriteTo(w) // it fails only when the client has gone
}
