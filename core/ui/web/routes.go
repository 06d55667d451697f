package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"
)

const (
	healthPath  = "/healthz"
	metricsPath = "/metrics"
)

func (site Site) mux(profiles bool) *http.ServeMux {
	mux := http.NewServeMux()
	site.Routes(mux)
	mux.Handle("GET /static/{name}", http.FileServerFS(assets))
	mux.HandleFunc("GET "+metricsPath, site.serveMetrics)
	mux.HandleFunc("GET "+healthPath, site.serveHealth)
	if profiles {
		// Not net/http/pprof, which adds itself to the default mux of every process, and so to users' own servers.
		mux.HandleFunc("GET /debug/pprof/{$}", listProfiles)
		mux.HandleFunc("GET /debug/pprof/profile", profileCPU)
		mux.HandleFunc("GET /debug/pprof/{name}", serveProfile)
	}
	return mux
}

func (site Site) serveHealth(w http.ResponseWriter, _ *http.Request) {
	if site.Health != nil {
		if err := site.Health(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
	}
	fmt.Fprintln(w, "ok")
}

// JSON replies with a value.
func JSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // it fails only when the client has gone
}

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "profile")
	for _, profile := range pprof.Profiles() {
		fmt.Fprintln(w, profile.Name())
	}
}

func serveProfile(w http.ResponseWriter, r *http.Request) {
	profile := pprof.Lookup(r.PathValue("name"))
	if profile == nil {
		http.NotFound(w, r)
		return
	}
	debug, _ := strconv.Atoi(r.FormValue("debug"))
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if debug == 0 {
		w.Header().Set("Content-Type", "application/octet-stream")
	}
	_ = profile.WriteTo(w, debug) // it fails only when the client has gone
}

func profileCPU(w http.ResponseWriter, r *http.Request) {
	seconds, err := strconv.Atoi(r.FormValue("seconds"))
	if err != nil || seconds <= 0 {
		seconds = 30
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := pprof.StartCPUProfile(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
}
