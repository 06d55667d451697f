package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/transport"
	clusterui "github.com/ferro/ferro/cluster/ui"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/eventlog"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/ui"
	"github.com/ferro/ferro/core/ui/web"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/render"
)

const maxAccumulatorText = 500

// listenForPages binds the port of a driver's or history server's pages, on loopback unless ferro.ui.host is set.
func listenForPages(settings *conf.Conf, port int) (*web.Server, error) {
	security, err := transport.LoadSecurity(settings)
	if err != nil {
		return nil, err
	}
	return security.ListenForPages(settings, transport.Loopback, port)
}

// servePages starts the pages of a master or worker, unless they are turned off, and tells announce their address.
func (d daemon) servePages(site web.Site, announce func(url string)) (stop func(), err error) {
	if !conf.UIEnabled.GetOr(d.settings, true) {
		return func() {}, nil
	}
	pages, err := d.security.ListenForPages(d.settings, d.host, d.webUIPort)
	if err != nil {
		return nil, err
	}
	pages.Serve(site)
	announce(pages.URL())
	d.log.Infof("web UI at %s", pages.URL())
	if fingerprint := pages.Fingerprint(); fingerprint != "" {
		d.log.Infof("its certificate has the SHA-256 fingerprint %s", fingerprint)
	}
	return pages.Close, nil
}

func masterSite(settings *conf.Conf, m *master.Master) web.Site {
	if !conf.UIKillEnabled.Get(settings) {
		return clusterui.Master(m.State, nil)
	}
	return clusterui.Master(m.State, m.Kill)
}

func workerSite(w *worker.Worker) web.Site { return clusterui.Worker(w.State) }

// monitoring is a driver's web UI and event logs. It outlives a context, so that the UI keeps its address after
// :connect.
type monitoring struct {
	pages *web.Server // nil if the UI is off
	logs  []*eventlog.Writer
}

// startMonitoring carries on without the UI if there is no port for it.
func startMonitoring(settings *conf.Conf) (*monitoring, error) {
	if !conf.UIEnabled.Get(settings) {
		return &monitoring{}, nil
	}
	pages, err := listenForPages(settings, conf.UIPort.Get(settings))
	if errors.Is(err, web.ErrPortsTaken) {
		fmt.Fprintln(os.Stderr, "warning:", err)
		err = nil
	}
	return &monitoring{pages: pages}, err
}

func (m *monitoring) url() string {
	if m.pages == nil {
		return ""
	}
	return m.pages.URL()
}

// newContext is rdd.NewContext for an application that is watched.
func (m *monitoring) newContext(settings *conf.Conf, options rdd.Options) (sc *rdd.Context, err error) {
	var log *eventlog.Writer
	if conf.EventLogEnabled.Get(settings) {
		log, err = eventlog.NewWriter(settings, interp.Version())
		if err != nil {
			return nil, err
		}
		options.Listeners = append(options.Listeners, log)
	}
	if log != nil || m.pages != nil {
		options.Describe = func(total batch.Value) string { return render.Data(total.Reflect(), maxAccumulatorText) }
	}
	sc, err = rdd.NewContext(settings, options)
	if err != nil {
		return nil, err
	}
	if log != nil {
		if err := log.Start(sc.ApplicationID(), sc.Log()); err != nil {
			return nil, errors.Join(err, sc.Stop())
		}
		m.logs = append(m.logs, log)
	}
	if m.pages != nil {
		m.show(sc)
	}
	return sc, nil
}

func (m *monitoring) show(sc *rdd.Context) {
	cancelJob := sc.CancelJob
	if !conf.UIKillEnabled.Get(sc.Conf()) {
		cancelJob = nil
	}
	m.pages.Serve(ui.Driver(sc.Status(), cancelJob, interp.Version()))
	if cluster, ok := sc.Cluster().(interface{ SetUIURL(string) }); ok {
		cluster.SetUIURL(m.url())
	}
}

func (m *monitoring) close() {
	if m.pages != nil {
		m.pages.Close()
	}
	for _, log := range m.logs {
		log.Close()
	}
}
