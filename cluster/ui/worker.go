package ui

import (
	"errors"
	"net/http"
	"slices"

	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/ui/web"
)

// Worker is the site of a worker.
func Worker(state func() worker.State) web.Site {
	s := workerSite{state, web.NewPages(templates)}
	return web.Site{
		Routes: func(mux *http.ServeMux) {
			mux.HandleFunc("GET /{$}", s.showWorker)
			mux.HandleFunc("GET /logPage/{$}", s.showLog)
			mux.HandleFunc("GET /log", s.serveLog)
			addJSON(mux, func() any { return newWorkerJSON(state()) })
		},
		Metrics: func(m *web.Metrics) { addWorkerMetrics(m, state()) },
		Health: func() error {
			if state().MasterURL == "" {
				return errors.New("the worker has no master")
			}
			return nil
		},
	}
}

type workerSite struct {
	state func() worker.State
	pages *web.Pages
}

func workerFrame(title string, state *worker.State) web.Frame {
	frame := web.Frame{Title: title, Role: "worker", Name: state.ID, Base: "/", Live: true}
	if state.MasterURL == "" {
		frame.Notice = "No master answers. The worker keeps its executors and tries again."
	}
	return frame
}

func (s workerSite) showWorker(w http.ResponseWriter, _ *http.Request) {
	state := s.state()
	state.Finished = slices.Clone(state.Finished)
	slices.Reverse(state.Finished)
	s.pages.Render(w, workerFrame("Worker", &state), "worker", state)
}

func addWorkerMetrics(m *web.Metrics, state worker.State) {
	m.Gauge("ferro_worker_executors", "Executors that are running.").Add(float64(len(state.Executors)))
	capacity{Cores: state.Cores, CoresUsed: state.CoresUsed, Memory: state.Memory,
		MemoryUsed: state.MemoryUsed}.addMetrics(m, "ferro_worker_")
}
