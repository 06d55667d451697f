package ui

import (
	"net/http"
	"strconv"
	"time"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/worker"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/ui/web"
)

// The replies of /json have Spark's fields: memory in MiB, and times in milliseconds.

func addJSON(mux *http.ServeMux, reply func() any) {
	handler := func(w http.ResponseWriter, _ *http.Request) { web.JSON(w, reply()) }
	mux.HandleFunc("GET /json", handler)
	mux.HandleFunc("GET /json/{$}", handler)
}

type usageJSON struct {
	Cores      int   `json:"cores"`
	CoresUsed  int   `json:"coresused"`
	Memory     int64 `json:"memory"`
	MemoryUsed int64 `json:"memoryused"`
}

func newUsageJSON(cores, coresUsed int, memory, memoryUsed int64) usageJSON {
	return usageJSON{cores, coresUsed, memory / conf.MiB, memoryUsed / conf.MiB}
}

type masterJSON struct {
	URL          string            `json:"url"`
	Status       string            `json:"status"`
	Workers      []knownWorkerJSON `json:"workers"`
	AliveWorkers int               `json:"aliveworkers"`
	usageJSON
	ActiveApps       []applicationJSON `json:"activeapps"`
	CompletedApps    []applicationJSON `json:"completedapps"`
	ActiveDrivers    []driverJSON      `json:"activedrivers"`
	CompletedDrivers []driverJSON      `json:"completeddrivers"`
}

type driverJSON struct {
	ID         string `json:"id"`
	StartTime  string `json:"starttime"` // Spark gives this number as text.
	State      string `json:"state"`
	Cores      int    `json:"cores"` // It is 0, since a driver takes none.
	Memory     int64  `json:"memory"`
	SubmitDate string `json:"submitdate"`
	Worker     string `json:"worker"`
	MainClass  string `json:"mainclass"` // The application's name.
	Reason     string `json:"reason,omitzero"`
}

const submitDateLayout = "Mon Jan 02 15:04:05 MST 2006"

type knownWorkerJSON struct {
	ID    string `json:"id"`
	Host  string `json:"host"`
	Port  int    `json:"port"` // 0, since a worker listens on none
	UIURL string `json:"webuiaddress"`
	usageJSON
	CoresFree     int    `json:"coresfree"`
	MemoryFree    int64  `json:"memoryfree"`
	State         string `json:"state"`
	LastHeartbeat int64  `json:"lastheartbeat"`
}

type applicationJSON struct {
	ID                string `json:"id"`
	StartTime         int64  `json:"starttime"`
	Name              string `json:"name"`
	Cores             int    `json:"cores"`
	User              string `json:"user"`
	MemoryPerExecutor int64  `json:"memoryperexecutor"`
	MemoryPerSlave    int64  `json:"memoryperslave"` // Spark's older name for it
	SubmitDate        string `json:"submitdate"`
	State             string `json:"state"`
	Duration          int64  `json:"duration"`
	Reason            string `json:"reason,omitzero"`
}

func newMasterJSON(state master.State, now time.Time) masterJSON {
	c := capacityOf(&state)
	reply := masterJSON{
		URL: state.URL, Status: state.Status, Workers: []knownWorkerJSON{}, AliveWorkers: c.Alive,
		usageJSON:  newUsageJSON(c.Cores, c.CoresUsed, c.Memory, c.MemoryUsed),
		ActiveApps: newApplicationsJSON(state.Active, now), CompletedApps: newApplicationsJSON(state.Completed, now),
		ActiveDrivers: []driverJSON{}, CompletedDrivers: []driverJSON{},
	}
	for _, d := range state.Drivers {
		list := &reply.CompletedDrivers
		if d.Ended.IsZero() {
			list = &reply.ActiveDrivers
		}
		*list = append(*list, driverJSON{
			ID: d.ID, StartTime: strconv.FormatInt(d.Submitted.UnixMilli(), 10), State: d.State, Memory: d.Memory / conf.MiB,
			SubmitDate: d.Submitted.Format(submitDateLayout), Worker: d.WorkerID, MainClass: d.Name, Reason: d.Reason,
		})
	}
	for _, w := range state.Workers {
		// The master keeps no time of the last heartbeat: a worker is alive for as long as they come.
		lastKnownAlive := now
		if w.State == master.Dead || w.State == master.Unknown {
			lastKnownAlive = w.Registered
		}
		reply.Workers = append(reply.Workers, knownWorkerJSON{
			ID: w.ID, Host: w.Host, UIURL: w.UIURL, usageJSON: newUsageJSON(w.Cores, w.CoresUsed, w.Memory, w.MemoryUsed),
			CoresFree: w.Cores - w.CoresUsed, MemoryFree: (w.Memory - w.MemoryUsed) / conf.MiB,
			State: w.State, LastHeartbeat: lastKnownAlive.UnixMilli(),
		})
	}
	return reply
}

func newApplicationsJSON(apps []master.ApplicationInfo, now time.Time) []applicationJSON {
	replies := []applicationJSON{}
	for _, app := range apps {
		memory := app.ExecutorMemory / conf.MiB
		replies = append(replies, applicationJSON{
			ID: app.ID, StartTime: app.Submitted.UnixMilli(), Name: app.Name, Cores: app.Cores, User: app.User,
			MemoryPerExecutor: memory, MemoryPerSlave: memory, SubmitDate: app.Submitted.Format(submitDateLayout),
			State: app.State, Duration: lifetime(app.Submitted, app.Ended, now).Milliseconds(), Reason: app.Reason,
		})
	}
	return replies
}

type workerJSON struct {
	ID          string `json:"id"`
	MasterURL   string `json:"masterurl"`
	MasterUIURL string `json:"masterwebuiurl"`
	usageJSON
	Executors []executorJSON `json:"executors"`
	Finished  []executorJSON `json:"finishedexecutors"`
}

type executorJSON struct {
	ID          int    `json:"id"`
	Memory      int64  `json:"memory"`
	AppID       string `json:"appid"`
	Application struct {
		Name              string `json:"name"`
		User              string `json:"user"`
		MemoryPerExecutor int64  `json:"memoryperexecutor"`
	} `json:"appdesc"`
}

func newWorkerJSON(state worker.State) workerJSON {
	return workerJSON{
		ID: state.ID, MasterURL: state.MasterURL, MasterUIURL: state.MasterUIURL,
		usageJSON: newUsageJSON(state.Cores, state.CoresUsed, state.Memory, state.MemoryUsed),
		Executors: newExecutorsJSON(state.Executors), Finished: newExecutorsJSON(state.Finished),
	}
}

func newExecutorsJSON(executors []worker.ExecutorInfo) []executorJSON {
	replies := []executorJSON{}
	for _, e := range executors {
		reply := executorJSON{Memory: e.Memory / conf.MiB, AppID: e.AppID}
		reply.ID, _ = strconv.Atoi(e.ID) // a master numbers its executors
		reply.Application.Name, reply.Application.User, reply.Application.MemoryPerExecutor = e.AppName, e.User, reply.Memory
		replies = append(replies, reply)
	}
	return replies
}
