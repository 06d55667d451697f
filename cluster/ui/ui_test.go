package ui

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/ui/web"
)

func ask(t *testing.T, site web.Site, method, path string, want int) string {
	t.Helper()
	mux, reply := http.NewServeMux(), httptest.NewRecorder()
	site.Routes(mux)
	mux.ServeHTTP(reply, httptest.NewRequest(method, path, nil))
	if reply.Code != want {
		t.Fatalf("%s %s: status %d, want %d: %.300s", method, path, reply.Code, want, reply.Body)
	}
	return reply.Body.String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func masterState() master.State {
	start := time.Unix(1_800_000_000, 0)
	return master.State{
		URL: "spark://m:7077", Status: master.Alive,
		Workers: []master.WorkerInfo{
			{ID: "w1", State: master.Alive, Cores: 4, CoresUsed: 1, Memory: 4 << 30, MemoryUsed: 1 << 30},
			{ID: "w2", State: master.Dead, Reason: "it fell silent", Cores: 8, Memory: 8 << 30},
		},
		Active: []master.ApplicationInfo{
			{ID: "app-2", State: master.Waiting, Reason: "no worker has 9 cores", Submitted: start},
		},
		Completed: []master.ApplicationInfo{
			{ID: "app-1", State: master.Finished, ExecutorMemory: 1 << 30, Submitted: start, Ended: start.Add(time.Second)},
		},
	}
}

func TestMasterJSONHasSparksFieldsAndCountsOnlyLivingWorkers(t *testing.T) {
	var reply map[string]any
	check(t, json.Unmarshal([]byte(ask(t, Master(masterState, nil), "GET", "/json/", 200)), &reply))
	worker, app := reply["workers"].([]any)[0].(map[string]any), reply["completedapps"].([]any)[0].(map[string]any)
	for want, object := range map[string]map[string]any{
		"activeapps activedrivers aliveworkers completedapps completeddrivers cores coresused memory memoryused status " +
			"url workers": reply,
		"cores coresfree coresused host id lastheartbeat memory memoryfree memoryused port state webuiaddress": worker,
		"cores duration id memoryperexecutor memoryperslave name starttime state submitdate user":              app,
	} {
		if got := strings.Join(slices.Sorted(maps.Keys(object)), " "); got != want {
			t.Errorf("fields are %s, want %s", got, want)
		}
	}
	got := []any{
		reply["aliveworkers"], reply["cores"], reply["memory"], worker["memoryfree"], app["duration"],
		app["memoryperexecutor"],
	}
	if want := []any{1.0, 4.0, 4096.0, 3072.0, 1000.0, 1024.0}; !slices.Equal(got, want) {
		t.Errorf("values are %v, want %v", got, want)
	}
}

func TestMasterSaysWhyAndKillsOnlyWhenAllowed(t *testing.T) {
	var killed []string
	allowed := Master(masterState, func(id string) bool {
		killed = append(killed, id)
		return id == "app-2"
	})
	page := ask(t, allowed, "GET", "/", 200)
	if !strings.Contains(page, "no worker has 9 cores") || !strings.Contains(page, "it fell silent") ||
		strings.Count(page, "<button>") != 1 {
		t.Errorf("the page is\n%s", page)
	}
	ask(t, allowed, "GET", "/app/kill/?id=app-2", 405)
	ask(t, allowed, "POST", "/app/kill/?id=app-2", 303)
	ask(t, allowed, "POST", "/app/kill/?id=app-9", 404)
	ask(t, allowed, "GET", "/app/?appId=app-9", 404)
	if !slices.Equal(killed, []string{"app-2", "app-9"}) {
		t.Errorf("it tried to kill %v", killed)
	}
	forbidden := Master(masterState, nil)
	ask(t, forbidden, "POST", "/app/kill/?id=app-2", 404)
	if strings.Contains(ask(t, forbidden, "GET", "/app/?appId=app-2", 200), "<button>") {
		t.Error("it offers to kill")
	}
}

func TestMasterShowsWhetherItLeads(t *testing.T) {
	for status, want := range map[string]string{master.Alive: "Workers alive",
		master.Recovering: "has taken over", master.Standby: "spark://other:7077"} {
		site := Master(func() master.State {
			return master.State{URL: "spark://m:7077", LeaderURL: "spark://other:7077", Status: status}
		}, nil)
		var reply struct{ Status string }
		check(t, json.Unmarshal([]byte(ask(t, site, "GET", "/json/", 200)), &reply))
		page := ask(t, site, "GET", "/", 200)
		if reply.Status != status || !strings.Contains(page, ">"+strings.ToLower(status)+"<") ||
			!strings.Contains(page, want) {
			t.Errorf("%s: the JSON has %s, and the page is\n%s", status, reply.Status, page)
		}
	}
}

func TestLogViewerReadsOnlyExecutorsLogs(t *testing.T) {
	dir := t.TempDir()
	stdout, stderr := filepath.Join(dir, "stdout"), filepath.Join(dir, "stderr")
	content := "first line\n" + strings.Repeat("filler\n", logWindow/4) + "<b>last</b> \xff"
	check(t, os.WriteFile(stderr, []byte(content), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "other"), []byte("private"), 0o600))
	check(t, os.Symlink("other", stdout))
	site := Worker(func() worker.State {
		return worker.State{
			WorkDir: dir, Finished: []worker.ExecutorInfo{{ID: "0", AppID: "app", Stdout: stdout, Stderr: stderr}},
		}
	})
	const query = "?appId=app&executorId=0&logType="
	if end := ask(t, site, "GET", "/logPage/"+query+"stderr",
		200); !strings.Contains(end, "&lt;b&gt;last&lt;/b&gt; \uFFFD") || strings.Contains(end, "first line") {
		t.Errorf("the page does not show just the end: %.100s", end[len(end)-600:])
	}
	if start := ask(t, site, "GET", "/logPage/"+query+"stderr&offset=-5", 200); !strings.Contains(start, "first line") ||
		!strings.Contains(start, "offset=102400") {
		t.Error("the page does not show the start, with a link to what follows")
	}
	if ask(t, site, "GET", "/log"+query+"stderr", 200) != content {
		t.Error("the plain text differs from the log")
	}
	for _, other := range []string{query + "stdout", query + "other",
		query + "../other", "?appId=.&executorId=.&logType=stderr", ""} {
		ask(t, site, "GET", "/log"+other, 404)
		ask(t, site, "GET", "/logPage/"+other, 404)
	}
	if site.Health() == nil {
		t.Error("a worker with no master is healthy")
	}
}
