package worker

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestOnlyOldLogsAreSwept(t *testing.T) {
	w := &Worker{
		Options: Options{WorkDir: t.TempDir()}, processes: map[string]*process{"": {info: ExecutorInfo{AppID: "app-quiet"}}},
	}
	old := time.Now().Add(-48 * time.Hour)
	logs := []struct {
		path    string
		written time.Time
		stays   bool
	}{
		{"app-old/0/stderr", old, false}, {"app-new/0/stderr", time.Now(), true},
		{"app-quiet/0/stderr", old, true}, {"app-store/notes.txt", old, true},
	}
	for _, log := range logs {
		path := filepath.Join(w.WorkDir, log.path)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, nil, 0o600) != nil ||
			os.Chtimes(path, log.written, log.written) != nil {
			t.Fatal("cannot make", path)
		}
	}
	w.sweepLogs(time.Now().Add(-time.Hour))
	for _, log := range logs {
		if exists(filepath.Join(w.WorkDir, log.path)) != log.stays {
			t.Errorf("%s should stay: %v", log.path, log.stays)
		}
	}
}

func TestACrashIsNamedByItsHeadline(t *testing.T) {
	path := filepath.Join(t.TempDir(), "stderr")
	for log, want := range map[string]string{
		"starting\nerror: no room\n\n": "error: no room",
		"starting\nfatal error: concurrent map writes\n\ngoroutine 1 [running]:\nmain.main()\n": "" +
			"fatal error: concurrent map writes",
	} {
		if err := os.WriteFile(path, []byte(log), 0o600); err != nil || lastError(path) != want {
			t.Errorf("got %q (%v), want %q", lastError(path), err, want)
		}
	}
}
