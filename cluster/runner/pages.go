package runner

import (
	"context"
	"net/http"
	"strconv"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/ui/web"
)

// servePages serves metrics and health over HTTP, unless that is turned off. If the port cannot be opened, the executor
// warns and runs without them. The health check fails once life has ended, which it does as the executor starts to
// exit.
func (p *process) servePages(life context.Context, machine *conf.Conf, log *event.Logger) (stop func()) {
	if !conf.UIEnabled.GetOr(machine, true) {
		return func() {}
	}
	pages, err := p.launch.Security.ListenForPages(machine, p.launch.Host, conf.ExecutorUIPort.Get(machine))
	if err != nil {
		log.Warnf("no metrics: %v", err)
		return func() {}
	}
	pages.Serve(web.Site{
		Routes: func(*http.ServeMux) {}, Metrics: p.addMetrics, Health: func() error { return context.Cause(life) },
	})
	log.Infof("metrics at %s/metrics", pages.URL())
	return pages.Close
}

// addMetrics adds what only the executor knows. Its driver has the figures of its tasks.
func (p *process) addMetrics(m *web.Metrics) {
	labels := []string{"application", p.launch.AppID, "executor", strconv.Itoa(int(p.launch.ID))}
	gauge := func(name, help string, value int64) {
		m.Gauge("ferro_executor_"+name, help).Add(float64(value), labels...)
	}
	var attached, pool, operators, blocks int64
	if s := p.session.Load(); s != nil {
		attached, pool = 1, s.env.Memory.Pool()
		operators, blocks = s.env.Memory.Used()
	}
	gauge("attached", "1 once its driver has reached it.", attached)
	gauge("pool_bytes", "The memory that operators and blocks share.", pool)
	gauge("operator_bytes", "What running operators hold of that.", operators)
	gauge("block_bytes", "What shuffle output and cached partitions hold of that.", blocks)
}
