//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

// newWatchedRack turns on the pages of every process.
func newWatchedRack(t *testing.T, settings ...string) *rack {
	return newRack(t, append([]string{"spark.ui.enabled true", "spark.ui.port 0"}, settings...)...)
}

func (r *rack) monitoringData(name string) string {
	path, err := filepath.Abs(filepath.Join("testdata", "monitoring", name))
	r.check(err)
	return path
}

// pagesURL waits for a process to print the address of its pages after some words.
func (p *running) pagesURL(words string) string {
	p.t.Helper()
	p.await(words + "http")
	return regexp.MustCompile(words + `(http\S+)`).FindStringSubmatch(p.stdout.String() + p.stderr.String())[1]
}

func (r *rack) fetch(url string) (code int, body string) {
	r.t.Helper()
	response, err := http.Get(url)
	r.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	r.check(err)
	return response.StatusCode, string(text)
}

// serves demands a status and each of the texts.
func (r *rack) serves(url string, want int, texts ...string) string {
	r.t.Helper()
	code, body := r.fetch(url)
	if code != want {
		r.t.Fatalf("%s: status %d, want %d: %.300s", url, code, want, body)
	}
	for _, text := range texts {
		if !strings.Contains(body, text) {
			r.t.Errorf("%s lacks %q", url, text)
		}
	}
	return body
}

func (r *rack) fetchJSON(url string) (value any) {
	r.t.Helper()
	r.check(json.Unmarshal([]byte(r.serves(url, http.StatusOK)), &value))
	return value
}

func (r *rack) applicationID(pages string) string {
	return r.fetchJSON(pages + "/api/v1/applications").([]any)[0].(map[string]any)["id"].(string)
}

func TestHistoryOfAKilledDriverIsWhatItsOwnPagesSaid(t *testing.T) {
	r := newWatchedRack(t, "spark.eventLog.enabled true", "spark.eventLog.dir events",
		"spark.hadoop.fs.s3a.secret.key hush")
	driver := r.ferro("run", "--master", "local[1]", r.monitoringData("sums.ferro"))
	live := driver.pagesURL("ready at ")
	id := r.applicationID(live)
	said := map[string]string{}
	for _, route := range []string{"/jobs", "/stages", "/executors", "/storage/rdd", "/environment"} {
		route = "/api/v1/applications/" + id + route
		said[route] = r.serves(live+route, http.StatusOK)
	}
	path := filepath.Join(r.dir, "events", id+".jsonl")
	var log []byte
	r.eventually("the log has every job", func() bool {
		log, _ = os.ReadFile(path)
		return strings.Count(string(log), "SparkListenerJobEnd") == 3
	})
	driver.signal(syscall.SIGKILL)
	<-driver.done
	r.check(os.WriteFile(path, append(log, `{"Event":"SparkListenerJobSt`...), 0o600))
	if strings.Contains(string(log), "hush") {
		t.Error("the log holds a secret")
	}

	history := r.ferro("history", "--port", "0", "events")
	past := history.pagesURL("")
	for route, want := range said {
		if got := r.serves(past+route, http.StatusOK); got != want {
			t.Errorf("%s was\n%s\nand is now\n%s", route, want, got)
		}
	}
	r.serves(past+"/", http.StatusOK, "incomplete", `href="/history/`+id+`/"`)
	r.serves(past+"/history/"+id+"/jobs/job/?id=2", http.StatusOK, "This log has no end", "bad number", "sums.ferro:10")
	r.serves(past+"/history/other/", http.StatusNotFound, "no event log for other")

	r.ferro("-e", "sc.Range(0, 10).Count()").prints("10\n")
	if finished := r.fetchJSON(past + "/api/v1/applications?status=completed").([]any); len(finished) != 1 {
		t.Errorf("the finished applications are %v", finished)
	}
	r.serves(past+"/metrics", http.StatusOK, "ferro_history_applications 2\n")
	history.signal(syscall.SIGTERM)
	history.finish(0)
}

func TestStagesReportAccumulatorsAndTimes(t *testing.T) {
	skipIfShort(t, "it compiles")
	r := newWatchedRack(t, "ferro.task.measureCpu true")
	r.master()
	r.worker()
	for _, master := range []string{"local[1]", r.url} {
		pages := r.ferro("run", "--master", master, r.monitoringData("totals.ferro")).pagesURL("ready at ")
		var stages []struct {
			ExecutorRunTime, ExecutorCPUTime, JVMGCTime time.Duration
			AccumulatorUpdates                          []struct{ Name, Value string }
		}
		r.check(json.Unmarshal([]byte(r.serves(pages+"/api/v1/applications/"+r.applicationID(pages)+"/stages",
			http.StatusOK)), &stages))
		sleeps, collects := stages[0], stages[1]
		if got := fmt.Sprint(collects.AccumulatorUpdates,
			sleeps.AccumulatorUpdates); got != "[{rows 10}] [{rows 11} {<keys> [7]}]" {
			t.Errorf("on %s the accumulators are %s", master, got)
		}
		if collects.JVMGCTime <= 0 || collects.JVMGCTime > collects.ExecutorRunTime {
			t.Errorf("on %s, %d of %d ms went on collecting garbage", master, collects.JVMGCTime, collects.ExecutorRunTime)
		}
		if cpu := sleeps.ExecutorCPUTime; cpu <= 0 || cpu > (sleeps.ExecutorRunTime-250)*time.Millisecond {
			t.Errorf("on %s a task that slept for 300 of its %d ms took %v of CPU", master, sleeps.ExecutorRunTime, cpu)
		}
		r.serves(pages+"/stages/stage/?id=1", http.StatusOK, "&lt;keys&gt;", "CPU time")
	}
}

func withPassword(url, password string) string {
	return strings.Replace(url, "://", "://ann:"+password+"@", 1)
}

func TestTimeInAFunctionCountsWhenItsTaskFailsOrIsKilled(t *testing.T) {
	r := newWatchedRack(t, "ferro.tier interpreted")
	pages := r.ferro("run", "--master", "local[1]", r.monitoringData("ends.ferro"), "asleep").pagesURL("ready at ")
	for stage, status := range []string{"FAILED", "KILLED"} {
		var tasks []struct {
			Status      string
			TaskMetrics struct{ FerroInterpretedTime int }
		}
		route := fmt.Sprintf("%s/api/v1/applications/%s/stages/%d/0/taskList", pages, r.applicationID(pages), stage)
		r.check(json.Unmarshal([]byte(r.serves(route, http.StatusOK)), &tasks))
		if len(tasks) != 1 || tasks[0].Status != status || tasks[0].TaskMetrics.FerroInterpretedTime < 200 {
			t.Errorf("the task that slept for 200 ms and was %s is %+v", status, tasks)
		}
	}
}

func TestEveryProcessAsksForTheTokenAndReportsItself(t *testing.T) {
	r := newWatchedRack(t, "spark.authenticate.secret sesame")
	master := r.master("--webui-port", "0").pagesURL("web UI at ")
	worker := r.worker("--webui-port", "0").pagesURL("web UI at ")
	driver := r.ferro("run", "--master", r.url, r.monitoringData("sums.ferro")).pagesURL("ready at ")
	token := strings.TrimSpace(r.ferro("token").finish(0))
	withToken := func(url string) string { return withPassword(url, token) }
	r.count("-c", "spark.authenticate.secret="+token).fails("wrong secret")
	for pages, metrics := range map[string][]string{
		master: {`ferro_master_workers{state="alive"} 1`, "ferro_master_cores_used 1"},
		worker: {"ferro_worker_executors 1"},
		driver: {"ferro_jobs_started_total 3", "ferro_jobs_failed_total 1",
			`ferro_tasks_ended_total{pool="default",result="failed"} 4`, `ferro_executor_cores{executor="0"} 1`},
	} {
		r.serves(pages+"/", http.StatusUnauthorized)
		r.serves(withPassword(pages, "sesame")+"/", http.StatusUnauthorized, "ferro token")
		r.serves(pages+"/healthz", http.StatusOK)
		r.serves(withToken(pages)+"/metrics", http.StatusOK, metrics...)
	}
	r.serves(withToken(master)+"/json", http.StatusOK, `"webuiaddress": "`+worker+`"`)
	r.serves(withToken(worker)+"/json", http.StatusOK, `"masterwebuiurl": "`+master+`"`, `"id": 0`)
	if page := r.serves(withToken(driver)+"/environment/", http.StatusOK, "redacted"); strings.Contains(page, "sesame") {
		t.Error("the settings show the secret")
	}
}

func TestMonitoringIsOffForScriptsAndRefusesBadSettings(t *testing.T) {
	r := newRack(t)
	isolate(t, r.dir) // This drops the rack's own setting for the UI.
	r.ferro("-e", `len(sc.UIWebURL())`).prints("0\n")
	r.ferro("-c", "spark.eventLog.enabled=true", "-c", "spark.eventLog.dir=s3://logs", "-e",
		"1").fails("kept in a local folder")
	for want, args := range map[string][]string{
		"with no secret":                       {"-c", "spark.ui.enabled=true", "-c", "ferro.ui.host=0.0.0.0", "-e", "1"},
		"cannot read the folder of event logs": {"history", "missing"},
	} {
		p := r.ferro(args...)
		if p.finish(exitUsage); !strings.Contains(p.stderr.String(), want) {
			t.Errorf("%v said %q", args, &p.stderr)
		}
	}
}
