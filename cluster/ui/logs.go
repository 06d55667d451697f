package ui

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/worker"
)

// logWindow is how many bytes of a log one page shows.
const logWindow = 100 << 10

// executorLog is an open log.
type executorLog struct {
	worker.ExecutorInfo
	Type string
	Size int64
	file *os.File
}

// openLog opens the log that a request names. The path comes from the worker's own records and never from the request,
// so no other file can be read.
func openLog(state *worker.State, r *http.Request) (*executorLog, error) {
	executors := slices.Concat(state.Executors, state.Finished)
	appID, id, logType := r.FormValue("appId"), r.FormValue("executorId"), r.FormValue("logType")
	i := slices.IndexFunc(executors, func(e worker.ExecutorInfo) bool { return e.AppID == appID && e.ID == id })
	if i < 0 {
		return nil, fmt.Errorf("this worker knows no executor %s of application %s", id, appID)
	}
	path, ok := map[string]string{"stdout": executors[i].Stdout, "stderr": executors[i].Stderr}[logType]
	if !ok {
		return nil, errors.New("logType must be stdout or stderr")
	}
	// Tasks can write in the executor's folder, so a link in place of the log is not followed.
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the %s of executor %s is gone", logType, id)
	}
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	return &executorLog{executors[i], logType, info.Size(), file}, err
}

type logPage struct {
	*executorLog
	Text     string
	From, To int64
	Earlier  int64 // The offset of the previous page.
}

// showLog shows the end of a log and follows it, unless it is given an offset.
func (s workerSite) showLog(w http.ResponseWriter, r *http.Request) {
	state := s.state()
	log, err := openLog(&state, r)
	if err != nil {
		s.pages.NotFound(w, workerFrame("", &state), err.Error())
		return
	}
	defer log.file.Close()
	from, err := strconv.ParseInt(r.FormValue("offset"), 10, 64)
	frame := workerFrame(log.Type+" of executor "+log.ID, &state)
	frame.Live = err != nil // With no offset, the page follows the log's end.
	if frame.Live {
		from = log.Size - logWindow
	}
	from = min(max(from, 0), log.Size)
	text, err := io.ReadAll(io.NewSectionReader(log.file, from, min(logWindow, log.Size-from)))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	to := from + int64(len(text))
	s.pages.Render(w, frame, "log", logPage{
		log, strings.ToValidUTF8(string(text), "\uFFFD"), from, to, max(from-logWindow, 0),
	})
}

// serveLog sends a whole log as plain text.
func (s workerSite) serveLog(w http.ResponseWriter, r *http.Request) {
	state := s.state()
	log, err := openLog(&state, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	defer log.file.Close()
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	http.ServeContent(w, r, "", time.Time{}, log.file)
}
