package ui

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/rest"
	"github.com/ferro/ferro/core/ui/web"
)

// Driver is the site of a running application. If cancelJob is nil, jobs cannot be cancelled. version is ferro's.
func Driver(store *status.Store, cancelJob func(id int), version string) web.Site {
	routes := func(mux *http.ServeMux) {
		pages := web.NewPages(templates)
		addPages(mux, "", func(w http.ResponseWriter, r *http.Request) *page {
			p := &page{
				View: status.View{Store: store, Now: time.Now()}, w: w, request: r, pages: pages,
				frame: web.Frame{Role: "driver", Base: "/"}, CanCancel: cancelJob != nil,
			}
			if app := store.Application(); app.Eviction != "" {
				p.frame.Notice = "The application can run no more jobs: " + app.Eviction + "."
			} else if !app.Ended.IsZero() {
				p.frame.Notice = "The application has stopped."
			}
			return p
		})
		rest.Routes(mux, status.Live(store), version)
		if cancelJob != nil {
			mux.HandleFunc("POST /jobs/job/kill/{$}", cancelling(store, cancelJob))
		}
	}
	health := func() error {
		switch app := store.Application(); {
		case app.Eviction != "":
			return errors.New(app.Eviction)
		case !app.Ended.IsZero():
			return errors.New("the application has stopped")
		}
		return nil
	}
	return web.Site{Routes: routes, Health: health, Metrics: func(m *web.Metrics) { addMetrics(m, store) }}
}

func cancelling(store *status.Store, cancelJob func(id int)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, err := strconv.Atoi(r.FormValue("id"))
		if _, known := store.Job(id); err != nil || !known {
			http.Error(w, "unknown job: "+r.FormValue("id"), http.StatusNotFound)
			return
		}
		cancelJob(id)
		http.Redirect(w, r, "/jobs/job/?id="+strconv.Itoa(id), http.StatusSeeOther)
	}
}
