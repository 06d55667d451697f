package ui

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ferro/ferro/core/event"
)

func TestPagesOfAnApplicationThatHasDoneNothing(t *testing.T) {
	a := newApplication()
	for path, want := range map[string]string{
		"/": "No job yet", "/stages/": "No stage yet", "/storage/": "Nothing is cached", "/executors/": "on 2 cores",
		"/pools/": "No stage has run", "/environment/": "spark.task.maxFailures",
	} {
		if page := a.get(t, path); !strings.Contains(page, want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
	for _, path := range []string{"/jobs/job/", "/jobs/job/?id=x", "/stages/stage/?id=3&attempt=1",
		"/storage/rdd/?id=1", "/other"} {
		a.ask(t, "GET", path, 404)
	}
}

func TestOnlyAPostCancelsAJob(t *testing.T) {
	a := newApplication()
	a.OnEvent(&event.JobStart{JobID: 0})
	a.ask(t, "GET", "/jobs/job/kill/?id=0", 405)
	a.ask(t, "POST", "/jobs/job/kill/?id=1", 404)
	a.ask(t, "POST", "/jobs/job/kill/?id=x", 404)
	a.ask(t, "POST", "/jobs/job/kill/?id=0", 303)
	if !slices.Equal(a.cancelled, []int{0}) {
		t.Errorf("it cancelled %v", a.cancelled)
	}
}

func TestTasksAreSortedAndPaged(t *testing.T) {
	a := newApplication()
	a.run(120, func(i int) event.Metrics { return event.Metrics{RunTime: time.Duration(i+1) * time.Millisecond} })
	firstCells := regexp.MustCompile(`<tr>\s*<td>(\d+)</td>`)
	for query, want := range map[string]string{
		"": "0 to 49", "page=3": "100 to 119", "page=99": "100 to 119", "page=-1&sort=nothing": "0 to 49",
		"sort=-duration&page=2": "69 to 20",
	} {
		rows := firstCells.FindAllStringSubmatch(a.get(t, "/stages/stage/?id=0&"+query), -1)
		if got := rows[0][1] + " to " + rows[len(rows)-1][1]; got != want {
			t.Errorf("%q shows partitions %s, want %s", query, got, want)
		}
	}
}

func TestRESTParameters(t *testing.T) {
	a := newApplication()
	a.run(4, func(i int) event.Metrics {
		return event.Metrics{RunTime: []time.Duration{30, 10, 40, 20}[i] * time.Millisecond}
	})
	a.OnEvent(&event.JobStart{JobID: 1})
	const app = "/api/v1/applications/app"
	for _, c := range []struct{ path, field, want string }{
		{app + "/jobs", "jobId", "[1 0]"},
		{app + "/jobs/?status=running", "jobId", "[1]"},
		{app + "/jobs?status=FAILED&status=succeeded", "jobId", "[0]"},
		{app + "/stages?status=active", "stageId", "[]"},
		{app + "/stages/0/0/taskList?offset=1&length=2", "index", "[1 2]"},
		{app + "/stages/0/0/taskList?sortBy=-runtime", "index", "[2 0 3 1]"},
		{app + "/stages/0/0/taskList?status=failed", "index", "[]"},
		{app + "/executors", "id", "[driver 0]"},
		{"/api/v1/applications?status=running&minDate=2020-01-01", "id", "[app]"},
		{"/api/v1/applications?maxDate=2020-01-01T00:00:00.000GMT", "id", "[]"},
		{"/api/v1/applications?status=completed", "id", "[]"},
	} {
		var objects []map[string]any
		if err := json.Unmarshal([]byte(a.get(t, c.path)), &objects); err != nil || objects == nil {
			t.Fatalf("%s is no list: %v", c.path, err)
		}
		var got []any
		for _, object := range objects {
			got = append(got, object[c.field])
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: %v, want %s", c.path, got, c.want)
		}
	}
	var summary struct{ ExecutorRunTime []int }
	err := json.Unmarshal([]byte(a.get(t, app+"/stages/0/0/taskSummary?quantiles=0,0.5,1")), &summary)
	if err != nil || !slices.Equal(summary.ExecutorRunTime, []int{10, 30, 40}) {
		t.Errorf("quantiles are %v: %v", summary, err)
	}
	for path, want := range map[string]string{
		app + "/jobs/999":   "unknown job: 999",
		app + "/stages/0/1": "unknown attempt for stage 0: 1", "/api/v1/applications/x/jobs": "unknown app: x",
	} {
		if got := a.ask(t, "GET", path, 404); got != want+"\n" {
			t.Errorf("%s: %q", path, got)
		}
	}
	for _, path := range []string{"/jobs?status=odd", "/stages/0/0/taskList?length=-1",
		"/stages/0/0/taskSummary?quantiles=-1,NaN", "/stages?details=2"} {
		a.ask(t, "GET", app+path, 400)
	}
}
