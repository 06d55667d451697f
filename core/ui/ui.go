// Package ui is the web UI of an application, whether it is running or read from its event log.
//
// Each page is a function that reads a status.View and fills in a template, at the same path as in Spark. Graphs and
// timelines are laid out here on the server (graph.go, timeline.go). The history server shows the same pages for each
// log in a folder (history.go).
//
// The pages keep no state of their own. Long tables are paged and large drawings are cut down, so a page stays small
// for a stage of any size. Package web does the listening and the access control, and package rest has the JSON API.
package ui

import (
	"embed"
	"fmt"
	"net/http"
	"strconv"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
)

//go:embed templates
var templates embed.FS

// page is one request for a page of an application.
type page struct {
	status.View
	w       http.ResponseWriter
	request *http.Request
	pages   *web.Pages
	frame   web.Frame
	// CanCancel is whether running jobs get a button.
	CanCancel bool
}

// opener prepares a page. If it cannot, it replies itself and returns nil.
type opener func(http.ResponseWriter, *http.Request) *page

// addPages serves an application's pages under a prefix, at Spark's paths.
func addPages(mux *http.ServeMux, prefix string, open opener) {
	routes := []struct {
		path, tab string
		show      func(*page)
	}{
		{"/", "Jobs", showJobs},
		{"/jobs/", "Jobs", showJobs},
		{"/jobs/job/", "Jobs", showJob},
		{"/stages/", "Stages", showStages},
		{"/stages/stage/", "Stages", showStage},
		{"/storage/", "Storage", showStorage},
		{"/storage/rdd/", "Storage", showRDD},
		{"/executors/", "Executors", showExecutors},
		{"/pools/", "Pools", showPools},
		{"/environment/", "Settings", showSettings},
	}
	for _, route := range routes {
		mux.HandleFunc("GET "+prefix+route.path+"{$}", func(w http.ResponseWriter, r *http.Request) {
			if p := open(w, r); p != nil {
				p.describe(route.tab)
				route.show(p)
			}
		})
	}
}

func (p *page) describe(currentTab string) {
	app := p.Application()
	p.frame.Name, p.frame.Detail, p.frame.Live = app.Name, app.ID, app.Ended.IsZero()
	p.frame.Tabs = []web.Tab{
		{Name: "Jobs", Path: "jobs/"}, {Name: "Stages", Path: "stages/"}, {Name: "Storage", Path: "storage/"},
		{Name: "Executors", Path: "executors/"}, {Name: "Pools", Path: "pools/"}, {Name: "Settings", Path: "environment/"},
	}
	for i, tab := range p.frame.Tabs {
		p.frame.Tabs[i].Current = tab.Name == currentTab
	}
}

func (p *page) render(title, template string, data any) {
	p.frame.Title = title
	p.pages.Render(p.w, p.frame, template, data)
}

// forgotten replies that what the id parameter names is not in the store.
func (p *page) forgotten(what string, limit conf.Setting[int]) {
	p.pages.NotFound(p.w, p.frame,
		fmt.Sprintf("There is no %s %s. Old ones are forgotten, as %s says.", what, p.request.FormValue("id"), limit.Key))
}

// number returns a request's parameter as an integer, or -1 if it is missing or is not one.
func (p *page) number(name string) int {
	n, err := strconv.Atoi(p.request.FormValue(name))
	if err != nil {
		return -1
	}
	return n
}
