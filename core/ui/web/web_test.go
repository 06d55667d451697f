package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/ferro/ferro/core/conf"
)

func settingsOf(t *testing.T, values map[string]string) *conf.Conf {
	t.Helper()
	settings, err := conf.FromMap(values)
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func serve(t *testing.T, values map[string]string, options Options, site Site) *Server {
	t.Helper()
	server, err := Listen(settingsOf(t, values), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	site.Routes = func(mux *http.ServeMux) {
		mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "content") })
	}
	server.Serve(site)
	return server
}

// ask takes headers as names and values in turn.
func ask(t *testing.T, method, address string, headers ...string) (code int, body string) {
	t.Helper()
	request, err := http.NewRequest(method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func TestWhoIsAnswered(t *testing.T) {
	open := serve(t, nil, Options{}, Site{}).URL()
	proxied := serve(t, map[string]string{conf.Insecure.Key: "true"}, Options{}, Site{}).URL()
	locked := serve(t, nil, Options{Token: "sesame"}, Site{}).URL()
	profiled := serve(t, map[string]string{conf.UIProfiling.Key: "true"}, Options{}, Site{}).URL()
	as := func(user string) string { return strings.Replace(locked, "://", "://"+user+"@", 1) }
	for _, c := range []struct {
		name, method, url string
		headers           []string
		want              int
	}{
		{"the owner", "GET", open + "/page", nil, 200},
		{"localhost", "GET", open + "/page", []string{"Host", "localhost:4040"}, 200},
		{"another site's name", "GET", open + "/page", []string{"Host", "other.test"}, 403},
		{"any name after opting out", "GET", proxied + "/page", []string{"Host", "other.test"}, 200},
		{"a script's post", "POST", open + "/page", nil, 200},
		{"the page's own post", "POST", open + "/page", []string{"Sec-Fetch-Site", "same-origin"}, 200},
		{"another site's post", "POST", open + "/page", []string{"Sec-Fetch-Site", "cross-site"}, 403},
		{"another port's post", "POST", open + "/page", []string{"Origin", locked}, 403},
		{"no token", "GET", locked + "/page", nil, 401},
		{"metrics with no token", "GET", locked + "/metrics", nil, 401},
		{"a wrong password", "GET", as("ann:guess") + "/page", nil, 401},
		{"the password", "GET", as("ann:sesame") + "/page", nil, 200},
		{"the token, by any name", "GET", locked + "/page",
			[]string{"Authorization", "Bearer sesame", "Host", "other.test"}, 200},
		{"another site's post with the password", "POST", as("ann:sesame") + "/page",
			[]string{"Sec-Fetch-Site", "cross-site"}, 403},
		{"health with no token", "GET", locked + "/healthz", nil, 200},
		{"profiles by default", "GET", open + "/debug/pprof/heap", nil, 404},
		{"profiles when they are on", "GET", profiled + "/debug/pprof/heap", nil, 200},
		{"a style sheet", "GET", open + "/static/page.css", nil, 200},
	} {
		if got, body := ask(t, c.method, c.url, c.headers...); got != c.want {
			t.Errorf("%s: status %d, want %d: %.100s", c.name, got, c.want, body)
		}
	}
}

func portOf(server *Server) int {
	address, _ := url.Parse(server.URL())
	port, _ := strconv.Atoi(address.Port())
	return port
}

func TestTakenPortLeadsToALaterOne(t *testing.T) {
	first := serve(t, nil, Options{}, Site{})
	if !strings.HasPrefix(first.URL(), "http://127.0.0.1:") {
		t.Errorf("it listens at %s", first.URL())
	}
	taken := portOf(first)
	if next := portOf(serve(t, nil, Options{Port: taken}, Site{})); next <= taken || next > taken+16 {
		t.Errorf("after %d it took %d", taken, next)
	}
	if _, err := Listen(settingsOf(t, map[string]string{conf.PortMaxRetries.Key: "0"}),
		Options{Port: taken}); !errors.Is(err, ErrPortsTaken) {
		t.Errorf("with no retries: %v", err)
	}
}

func TestLaterSiteReplacesTheFirst(t *testing.T) {
	server := serve(t, nil, Options{}, Site{Health: func() error { return errors.New("no master") }})
	if code, body := ask(t, "GET", server.URL()+"/healthz"); code != 503 || body != "no master\n" {
		t.Errorf("ill: %d %q", code, body)
	}
	server.Serve(Site{Routes: func(*http.ServeMux) {}})
	if code, body := ask(t, "GET", server.URL()+"/healthz"); code != 200 || body != "ok\n" {
		t.Errorf("well: %d %q", code, body)
	}
}

func TestPrometheusReadsTheMetrics(t *testing.T) {
	const name = "a \"pool\"\nwith \\ in it"
	server := serve(t, nil, Options{}, Site{Metrics: func(m *Metrics) {
		tasks, other := m.Counter("tasks_total", "Tasks."), m.Gauge("other", "Another.")
		tasks.Add(1e15, "pool", name)
		other.Add(0.25)
		tasks.Add(2, "pool", "bad \xff")
	}})
	_, body := ask(t, "GET", server.URL()+"/metrics")
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	tasks := families["tasks_total"].GetMetric()
	if len(tasks) != 2 || tasks[0].GetLabel()[0].GetValue() != name || tasks[0].GetCounter().GetValue() != 1e15 {
		t.Errorf("tasks_total is %v", tasks)
	}
	if families["go_goroutines"].GetMetric()[0].GetGauge().GetValue() < 2 {
		t.Errorf("go_goroutines is %v", families["go_goroutines"])
	}
}

func TestSpelling(t *testing.T) {
	got := []string{
		Duration(0), Duration(40), Duration(2500 * time.Microsecond), Duration(90 * time.Second), Duration(26 * time.Hour),
		Clip(2, "äöü"), Clip(3, "äöü"), fmt.Sprint(Percent(1, 3), Percent(5, 0), Percent(9, 4)),
	}
	const want = "0|1 µs|2.5 ms|1 min 30 s|26 h 0 min|äö…|äöü|33.33 0 100"
	if strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}
