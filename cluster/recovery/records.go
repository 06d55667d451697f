package recovery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Version is that of the stored format. A change that an older master would misread needs a higher one.
const Version = 1

const (
	// VersionKey is the record that holds the version.
	VersionKey        = "version"
	counterKey        = "applicationsMet"
	workerPrefix      = "workers/"
	applicationPrefix = "applications/"
	driverPrefix      = "drivers/"

	// longestLabel keeps any batch of records within what etcd takes in one request.
	longestLabel = 256
)

// State is whom a new leader waits for. Executors are not stored, since their workers report them.
type State struct {
	ApplicationsMet int
	Workers         []Worker
	Applications    []Application // oldest first
	Drivers         []Driver      // oldest first
}

// Worker is a registered worker.
type Worker struct {
	ID         string    `json:"id"`
	Host       string    `json:"host"`
	Cores      int32     `json:"cores"`
	Memory     int64     `json:"memory"`
	Registered time.Time `json:"registered"`
}

// Application is an application that has not ended. Its environment, which may hold secrets, comes from its driver
// again.
type Application struct {
	ID             string    `json:"id"`
	Name           string    `json:"name"`
	User           string    `json:"user"`
	Host           string    `json:"host"`
	ExecutorMemory int64     `json:"executorMemory"`
	Submitted      time.Time `json:"submitted"`
	NextExecutor   int32     `json:"nextExecutor"` // so that no id is given twice
}

// Driver is a submitted driver, which may have ended. Its code, arguments and settings are not stored: workers keep
// them.
type Driver struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	User      string    `json:"user"`
	Host      string    `json:"host"`
	Supervise bool      `json:"supervise"`
	Memory    int64     `json:"memory"`
	State     string    `json:"state"`
	Reason    string    `json:"reason"`
	Submitted time.Time `json:"submitted"`
	Ended     time.Time `json:"ended,omitzero"`

	Attempts   int32  `json:"attempts"`
	Placed     bool   `json:"placed"` // The latest attempt has been given to a worker, and has not ended.
	WorkerID   string `json:"workerId"`
	WorkerHost string `json:"workerHost"`
	AppID      string `json:"appId"`
}

// Records is a State as it is stored: JSON by key. Among changes, nil deletes a key.
type Records map[string]json.RawMessage

func put[T int | Worker | Application | Driver](r Records, key string, value T) {
	r[key], _ = json.Marshal(value) // none of these types can fail
}

// PutVersion marks a store as this release's.
func (r Records) PutVersion() { put(r, VersionKey, Version) }

// PutWorker adds or replaces a worker.
func (r Records) PutWorker(w Worker) { put(r, workerPrefix+w.ID, w) }

// DropWorker deletes a worker.
func (r Records) DropWorker(id string) { r[workerPrefix+id] = nil }

// PutApplication adds or replaces an application, and notes how many there have been in all.
func (r Records) PutApplication(a Application, met int) {
	shorten(&a.Name, &a.User, &a.Host)
	put(r, applicationPrefix+a.ID, a)
	put(r, counterKey, met)
}

// DropApplication deletes an application.
func (r Records) DropApplication(id string) { r[applicationPrefix+id] = nil }

// PutDriver adds or replaces a driver.
func (r Records) PutDriver(d Driver) {
	shorten(&d.Name, &d.User, &d.Host, &d.Reason)
	put(r, driverPrefix+d.ID, d)
}

// DropDriver deletes a driver.
func (r Records) DropDriver(id string) { r[driverPrefix+id] = nil }

func shorten(labels ...*string) {
	for _, label := range labels {
		*label = fmt.Sprintf("%.*s", longestLabel, *label)
	}
}

// Apply makes the changes.
func (r Records) Apply(changes Records) {
	for key, value := range changes {
		r[key] = value
		if value == nil {
			delete(r, key)
		}
	}
}

// Decode reads the records of a store, which its errors call place. They are all a *Refusal.
func (r Records) Decode(place string) (state State, err error) {
	if len(r) == 0 {
		return state, nil
	}
	var version int
	if json.Unmarshal(r[VersionKey], &version) != nil || version < 1 {
		return state, damaged(place, errors.New("it has no version"))
	}
	if version > Version {
		return state, &Refusal{
			fmt.Errorf("the masters' state in %s has version %d, "+
				"and this ferro reads up to version %d: use the release that wrote it", place, version, Version),
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r)) {
		if err := state.add(key, r[key]); err != nil {
			return State{}, damaged(place, fmt.Errorf("%s: %w", key, err))
		}
	}
	slices.SortStableFunc(state.Applications, func(x, y Application) int { return x.Submitted.Compare(y.Submitted) })
	slices.SortStableFunc(state.Drivers, func(x, y Driver) int { return x.Submitted.Compare(y.Submitted) })
	return state, nil
}

func (s *State) add(key string, value json.RawMessage) error {
	if id, ok := strings.CutPrefix(key, workerPrefix); ok {
		var w Worker
		err := json.Unmarshal(value, &w)
		s.Workers = append(s.Workers, w)
		return cmp.Or(err, sameID(id, w.ID))
	}
	if id, ok := strings.CutPrefix(key, applicationPrefix); ok {
		var a Application
		err := json.Unmarshal(value, &a)
		s.Applications = append(s.Applications, a)
		return cmp.Or(err, sameID(id, a.ID))
	}
	if id, ok := strings.CutPrefix(key, driverPrefix); ok {
		var d Driver
		err := json.Unmarshal(value, &d)
		s.Drivers = append(s.Drivers, d)
		return cmp.Or(err, sameID(id, d.ID))
	}
	if key == counterKey {
		return json.Unmarshal(value, &s.ApplicationsMet)
	}
	return nil
}

func sameID(key, id string) error {
	if id != key || id == "" {
		return fmt.Errorf("its id is %q", id)
	}
	return nil
}

func damaged(place string, cause error) error {
	return &Refusal{
		fmt.Errorf("the masters' state in %s is damaged (%w): delete it to start afresh, which replaces running executors",
			place, cause),
	}
}
