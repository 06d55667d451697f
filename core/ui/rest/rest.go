// Package rest serves Spark's /api/v1 routes, with Spark's field names.
//
// Times are in milliseconds unless a comment says otherwise.
// The fields of the structs named unmeasured are always zero: ferro has no such measure, and scripts written for Spark
// expect the field.
package rest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/core/ui/web"
)

// sparkVersion is the release whose replies these follow. Clients choose what to parse by it.
const sparkVersion = "4.1.2"

// Routes adds the routes to a mux. version is ferro's.
func Routes(mux *http.ServeMux, catalog status.Catalog, version string) {
	route := func(path string, answer func(*request) (any, error)) {
		handler := func(w http.ResponseWriter, r *http.Request) { reply(w, &request{Request: r, catalog: catalog}, answer) }
		mux.HandleFunc("GET /api/v1"+path, handler)
		mux.HandleFunc("GET /api/v1"+path+"/{$}", handler)
	}
	route("/version", func(*request) (any, error) {
		return map[string]string{"spark": sparkVersion, "ferro": version}, nil
	})
	route("/applications", listApplications)
	route("/applications/{app}", oneApplication)
	for path, answer := range map[string]func(*request) (any, error){
		"/jobs":                                 always(listJobs),
		"/jobs/{job}":                           oneJob,
		"/stages":                               always(listStages),
		"/stages/{stage}":                       listAttempts,
		"/stages/{stage}/{attempt}":             oneAttempt,
		"/stages/{stage}/{attempt}/taskList":    listTasks,
		"/stages/{stage}/{attempt}/taskSummary": summariseTasks,
		"/executors":                            always(listLiveExecutors),
		"/allexecutors":                         always(listAllExecutors),
		"/storage/rdd":                          always(listRDDs),
		"/storage/rdd/{rdd}":                    oneRDD,
		"/environment":                          always(environment),
	} {
		route("/applications/{app}"+path, func(r *request) (_ any, err error) {
			r.View, err = catalog.Open(r.PathValue("app"))
			if errors.Is(err, status.ErrUnknown) {
				return nil, unknown("app", r.PathValue("app"))
			} else if err != nil {
				return nil, err
			}
			return answer(r)
		})
	}
}

// always is for an answer that looks nothing up by id, and so is never missing.
func always(answer func(*request) any) func(*request) (any, error) {
	return func(r *request) (any, error) { return answer(r), nil }
}

// request has a View if its path names an application.
type request struct {
	*http.Request
	status.View
	catalog status.Catalog
	bad     error // the first parameter that could not be read
}

// refusal is an error that has a status of its own.
type refusal struct {
	code    int
	message string
}

func (r refusal) Error() string { return r.message }

func unknown(what, id string) error {
	return refusal{http.StatusNotFound, "unknown " + what + ": " + id}
}

func reply(w http.ResponseWriter, r *request, answer func(*request) (any, error)) {
	value, err := answer(r)
	if r.bad != nil {
		err = r.bad
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.message, refused.code)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	} else {
		web.JSON(w, value)
	}
}

func (r *request) reject(name, value, want string) {
	if r.bad == nil {
		r.bad = refusal{http.StatusBadRequest, fmt.Sprintf("bad value for %s: %q is not %s", name, value, want)}
	}
}

// id reads a number in the path. What is no number becomes an id that nothing has.
func (r *request) id(name string) int {
	id, err := strconv.Atoi(r.PathValue(name))
	if err != nil {
		return -1
	}
	return id
}

func (r *request) number(name string, fallback int) int {
	text := r.FormValue(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		r.reject(name, text, "a whole number")
	}
	return n
}

func (r *request) flag(name string, fallback bool) bool {
	text := r.FormValue(name)
	if text == "" {
		return fallback
	}
	on, err := strconv.ParseBool(text)
	if err != nil {
		r.reject(name, text, "true or false")
	}
	return on
}

// states reads a parameter that may be repeated. If it is not there, every known state is wanted.
func (r *request) states(name string, known ...status.State) (wanted []status.State) {
	for _, text := range r.URL.Query()[name] {
		state := status.State(strings.ToUpper(text))
		if !slices.Contains(known, state) {
			r.reject(name, text, fmt.Sprint("one of ", known))
		}
		wanted = append(wanted, state)
	}
	if wanted == nil {
		return known
	}
	return wanted
}

const dateLayout = "2006-01-02T15:04:05.000GMT"

// date is empty for the zero time.
func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(dateLayout)
}

// none is a list that is always empty.
type none [0]struct{}
