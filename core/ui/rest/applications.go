package rest

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/ferro/ferro/core/status"
)

type application struct {
	ID       string               `json:"id"`
	Name     string               `json:"name"`
	Attempts []applicationAttempt `json:"attempts"`
}

type applicationAttempt struct {
	StartTime        string `json:"startTime"`
	EndTime          string `json:"endTime"`
	LastUpdated      string `json:"lastUpdated"`
	Duration         int64  `json:"duration"`
	User             string `json:"sparkUser"`
	Completed        bool   `json:"completed"`
	SparkVersion     string `json:"appSparkVersion"`
	StartTimeEpoch   int64  `json:"startTimeEpoch"`
	EndTimeEpoch     int64  `json:"endTimeEpoch"`
	LastUpdatedEpoch int64  `json:"lastUpdatedEpoch"`
}

func newApplication(e status.Entry) application {
	completed, end, until := !e.Ended.IsZero(), e.Ended, e.Ended
	if !completed {
		end, until = time.UnixMilli(-1), e.Updated
	}
	return application{ID: e.ID, Name: e.Name, Attempts: []applicationAttempt{{
		StartTime: date(e.Started), EndTime: date(end), LastUpdated: date(e.Updated),
		Duration: max(until.Sub(e.Started).Milliseconds(), 0),
		User:     e.User, Completed: completed, SparkVersion: sparkVersion,
		StartTimeEpoch: e.Started.UnixMilli(), EndTimeEpoch: end.UnixMilli(), LastUpdatedEpoch: e.Updated.UnixMilli(),
	}}}
}

const completed status.State = "COMPLETED"

func listApplications(r *request) (any, error) {
	states, limit := r.states("status", completed, status.Running), r.number("limit", math.MaxInt)
	startFits, endFits := r.period("minDate", "maxDate"), r.period("minEndDate", "maxEndDate")
	entries, err := r.catalog.List()
	found := []application{}
	for _, e := range entries {
		state, end := completed, e.Ended
		if end.IsZero() {
			state, end = status.Running, time.Now()
		}
		if e.Problem == "" && slices.Contains(states, state) && startFits(e.Started) && endFits(end) && len(found) < limit {
			found = append(found, newApplication(e))
		}
	}
	return found, err
}

func (r *request) period(fromName, toName string) (contains func(time.Time) bool) {
	from, to := r.moment(fromName), r.moment(toName)
	return func(t time.Time) bool { return !t.Before(from) && (to.IsZero() || !t.After(to)) }
}

func (r *request) moment(name string) time.Time {
	text := r.FormValue(name)
	for _, layout := range []string{time.DateOnly, dateLayout, "2006-01-02T15:04:05.000-0700"} {
		if t, err := time.Parse(layout, text); err == nil || text == "" {
			return t
		}
	}
	r.reject(name, text, "a date such as 2026-02-03 or 2026-02-03T16:42:40.000GMT")
	return time.Time{}
}

func oneApplication(r *request) (any, error) {
	entries, err := r.catalog.List()
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.ID == r.PathValue("app") && e.Problem == "" {
			return newApplication(e), nil
		}
	}
	return nil, unknown("app", r.PathValue("app"))
}

type environmentInfo struct {
	Runtime           struct{}    `json:"runtime"`
	SparkProperties   [][2]string `json:"sparkProperties"`
	SystemProperties  [][2]string `json:"systemProperties"`
	HadoopProperties  none        `json:"hadoopProperties"`
	MetricsProperties none        `json:"metricsProperties"`
	ClasspathEntries  none        `json:"classpathEntries"`
	ResourceProfiles  none        `json:"resourceProfiles"`
}

func environment(r *request) any {
	app := r.Application()
	return environmentInfo{SparkProperties: pairs(app.Settings), SystemProperties: pairs(app.Runtime)}
}

func pairs(values map[string]string) [][2]string {
	sorted := [][2]string{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		sorted = append(sorted, [2]string{key, values[key]})
	}
	return sorted
}
