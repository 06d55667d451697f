package ui

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/rest"
	"github.com/ferro/ferro/core/ui/web"
	"github.com/ferro/ferro/core/units"
)

// History is the site of the applications in a catalog. place says where they are kept, and version is ferro's.
func History(catalog status.Catalog, place, version string) web.Site {
	h := history{
		catalog, web.NewPages(templates), web.Frame{Role: "history", Name: "Event logs", Detail: place, Base: "/"},
	}
	return web.Site{
		Routes: func(mux *http.ServeMux) {
			mux.HandleFunc("GET /{$}", h.list)
			addPages(mux, "/history/{app}", h.open)
			rest.Routes(mux, catalog, version)
		},
		Health: func() error {
			_, err := catalog.List()
			return err
		},
		Metrics: func(m *web.Metrics) {
			if entries, err := catalog.List(); err == nil {
				m.Gauge("ferro_history_applications", "Event logs in the folder.").Add(float64(len(entries)))
			}
		},
	}
}

type history struct {
	catalog status.Catalog
	pages   *web.Pages
	frame   web.Frame
}

type applicationRow struct{ status.Entry }

func (a applicationRow) Link() string { return historyPath(a.ID) }

func (a applicationRow) Duration() time.Duration { return a.Ended.Sub(a.Started) }

func historyPath(id string) string { return "/history/" + url.PathEscape(id) + "/" }

func (h history) list(w http.ResponseWriter, r *http.Request) {
	frame := h.frame
	frame.Title, frame.Live = "Applications", true
	entries, err := h.catalog.List()
	if err != nil {
		frame.Notice = err.Error()
	}
	data := struct {
		Rows  []applicationRow
		Pager pager
	}{Pager: newPager(r, len(entries))}
	for _, entry := range pageOf(data.Pager, entries) {
		data.Rows = append(data.Rows, applicationRow{entry})
	}
	h.pages.Render(w, frame, "applications", data)
}

func (h history) open(w http.ResponseWriter, r *http.Request) *page {
	id := r.PathValue("app")
	view, err := h.catalog.Open(id)
	if errors.Is(err, status.ErrUnknown) {
		err = errors.New("there is no event log for " + id)
	}
	if err != nil {
		h.pages.NotFound(w, h.frame, err.Error())
		return nil
	}
	var notices []string
	if view.Application().Ended.IsZero() {
		notices = append(notices,
			"This log has no end: its driver is still running, or was killed. It stops at "+view.Now.Format(time.DateTime)+".")
	}
	if view.Lost > 0 {
		notices = append(notices, "The log lacks "+units.Plural(view.Lost, "event")+", so some counts are too low.")
	}
	frame := web.Frame{Role: "history", Base: historyPath(id), Notice: strings.Join(notices, " ")}
	return &page{View: view, w: w, request: r, pages: h.pages, frame: frame}
}
