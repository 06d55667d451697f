package ui

import (
	"embed"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/core/ui/web"
)

//go:embed templates
var templates embed.FS

// Master is the site of a master. Kill ends an application or a driver. If it is nil, neither can be killed.
func Master(state func() master.State, kill func(id string) bool) web.Site {
	m := masterSite{state, kill, web.NewPages(templates)}
	return web.Site{
		Routes: func(mux *http.ServeMux) {
			mux.HandleFunc("GET /{$}", m.showCluster)
			mux.HandleFunc("GET /app/{$}", m.showApplication)
			addJSON(mux, func() any { return newMasterJSON(state(), time.Now()) })
			if kill != nil {
				mux.HandleFunc("POST /app/kill/{$}", m.killApplication)
				mux.HandleFunc("POST /driver/kill/{$}", m.killDriver)
			}
		},
		Metrics: func(metrics *web.Metrics) { addMasterMetrics(metrics, state()) },
	}
}

type masterSite struct {
	state func() master.State
	kill  func(id string) bool
	pages *web.Pages
}

func masterFrame(title string, state *master.State) web.Frame {
	return web.Frame{Title: title, Role: "master", Name: state.URL, Base: "/", Live: true}
}

// capacity sums up the workers that are alive.
type capacity struct {
	Alive, Cores, CoresUsed int
	Memory, MemoryUsed      int64
}

func capacityOf(state *master.State) (c capacity) {
	for _, w := range state.Workers {
		if w.State == master.Alive {
			c.Alive, c.Cores, c.CoresUsed = c.Alive+1, c.Cores+w.Cores, c.CoresUsed+w.CoresUsed
			c.Memory, c.MemoryUsed = c.Memory+w.Memory, c.MemoryUsed+w.MemoryUsed
		}
	}
	return c
}

type applicationRow struct {
	master.ApplicationInfo
	Duration, Idle time.Duration
	CanKill        bool
}

func (m masterSite) rows(apps []master.ApplicationInfo) (rows []applicationRow) {
	now := time.Now()
	for _, app := range apps {
		row := applicationRow{
			ApplicationInfo: app, Duration: lifetime(app.Submitted, app.Ended, now), CanKill: m.kill != nil &&
				app.Ended.IsZero(),
		}
		if !app.IdleSince.IsZero() && app.Ended.IsZero() && app.Cores > 0 {
			row.Idle = now.Sub(app.IdleSince).Truncate(time.Second)
		}
		rows = append(rows, row)
	}
	return rows
}

type driverRow struct {
	master.DriverInfo
	Duration time.Duration
	CanKill  bool
}

// driverRows lists the drivers that have yet to end and then the others, each with the latest first.
func (m masterSite) driverRows(drivers []master.DriverInfo) []driverRow {
	var active, ended []driverRow
	for _, d := range slices.Backward(drivers) {
		row := driverRow{d, lifetime(d.Submitted, d.Ended, time.Now()), m.kill != nil && d.Ended.IsZero()}
		if d.Ended.IsZero() {
			active = append(active, row)
		} else {
			ended = append(ended, row)
		}
	}
	return append(active, ended...)
}

func lifetime(start, end, now time.Time) time.Duration {
	if end.IsZero() {
		end = now
	}
	return end.Sub(start)
}

func (m masterSite) showCluster(w http.ResponseWriter, _ *http.Request) {
	state := m.state()
	finished := m.rows(state.Completed)
	slices.Reverse(finished)
	m.pages.Render(w, masterFrame("Cluster", &state), "cluster", struct {
		capacity
		URL, Status, LeaderURL string
		Workers                []master.WorkerInfo
		Active, Finished       []applicationRow
		Waiting                int
		Drivers                []driverRow
	}{
		capacityOf(&state), state.URL, state.Status, state.LeaderURL, state.Workers,
		m.rows(state.Active), finished, countWaiting(&state), m.driverRows(state.Drivers),
	})
}

func countWaiting(state *master.State) (waiting int) {
	for _, app := range state.Active {
		if app.State == master.Waiting {
			waiting++
		}
	}
	return waiting
}

func (m masterSite) showApplication(w http.ResponseWriter, r *http.Request) {
	state, id := m.state(), r.FormValue("appId")
	for _, app := range m.rows(slices.Concat(state.Active, state.Completed)) {
		if app.ID == id {
			m.pages.Render(w, masterFrame(app.Name, &state), "application", app)
			return
		}
	}
	m.pages.NotFound(w, masterFrame("", &state), "The master knows no application "+id+".")
}

func (m masterSite) killApplication(w http.ResponseWriter, r *http.Request) {
	id := r.FormValue("id")
	if !m.kill(id) {
		state := m.state()
		m.pages.NotFound(w, masterFrame("", &state), "No application "+id+" is running.")
		return
	}
	http.Redirect(w, r, "/app/?appId="+url.QueryEscape(id), http.StatusSeeOther)
}

func (m masterSite) killDriver(w http.ResponseWriter, r *http.Request) {
	if id := r.FormValue("id"); !m.kill(id) {
		state := m.state()
		m.pages.NotFound(w, masterFrame("", &state), "No driver "+id+" is running.")
		return
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func addMasterMetrics(m *web.Metrics, state master.State) {
	c, waiting := capacityOf(&state), countWaiting(&state)
	status := m.Gauge("ferro_master_status", "1 for the status that the master has.")
	for _, each := range []string{master.Alive, master.Recovering, master.Standby} {
		value := 0.0
		if each == state.Status {
			value = 1
		}
		status.Add(value, "status", strings.ToLower(each))
	}
	counts := map[string]float64{}
	for _, w := range state.Workers {
		counts[w.State]++
	}
	workers := m.Gauge("ferro_master_workers", "Workers that the master knows.")
	for _, each := range []string{master.Alive, master.Dead, master.Decommissioned, master.Unknown} {
		workers.Add(counts[each], "state", strings.ToLower(each))
	}
	apps := m.Gauge("ferro_master_applications", "Applications that have not ended.")
	apps.Add(float64(len(state.Active)-waiting), "state", "running")
	apps.Add(float64(waiting), "state", "waiting")
	c.addMetrics(m, "ferro_master_")
}

func (c capacity) addMetrics(m *web.Metrics, prefix string) {
	m.Gauge(prefix+"cores", "Cores on offer.").Add(float64(c.Cores))
	m.Gauge(prefix+"cores_used", "Cores given to executors.").Add(float64(c.CoresUsed))
	m.Gauge(prefix+"memory_bytes", "Memory on offer.").Add(float64(c.Memory))
	m.Gauge(prefix+"memory_used_bytes", "Memory given to executors.").Add(float64(c.MemoryUsed))
}
