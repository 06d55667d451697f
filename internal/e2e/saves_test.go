package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A map is encoded in another order each time, so the shuffle's output differs when it is computed again.
func TestASaveOfMapsSurvivesALostExecutor(t *testing.T) {
	dir := t.TempDir()
	job := `sc.Range(0, 4000, 4).Map(i => KV(i%8, map[int]int{1: i, 2: i, 3: i})).
		PartitionBy(8).MapPartitionsWithIndex((i, p) => {
		if i == 6 && os.Mkdir("killed", 0o700) == nil {
			self, _ := os.FindProcess(os.Getpid())
			self.Kill()
		}
		return p
	}).SaveAsTextFile("out")
	fmt.Println(sc.TextFile("out").Count(), sc.TextFile("out").Distinct().Count())`
	job = strings.Replace(job, "killed", filepath.Join(dir, "killed"), 1)
	run(command(t, dir, "--master", "local-cluster[2,1,1024]", "-e", job)).expect(t, "4000 4000\n")
	if _, err := os.Stat(filepath.Join(dir, "killed")); err != nil {
		t.Error("no executor was killed")
	}
}

func TestASaveToAFilesNamePointsToWriteFile(t *testing.T) {
	got := run(command(t, t.TempDir(), "-e", `sc.Range(0, 3).SaveAsCSV("top.csv")`))
	if got.expect(t, ""); !strings.Contains(got.stderr, `for one file, use WriteFile("top.csv")`) {
		t.Errorf("stderr is %q", got.stderr)
	}
}

func TestURLsAreReadEverywhereAndTheirPasswordsShownNowhere(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := strings.NewReader("value\n1\n2\n3\n")
		switch _, password, _ := r.BasicAuth(); {
		case password != "hush":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/ranges.csv":
			http.ServeContent(w, r, "", time.Time{}, content)
		default:
			_, _ = io.Copy(w, content)
		}
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "://", "://ann:hush@", 1)
	code := fmt.Sprintf(`r := sc.CSVFile[int]("%s/ranges.csv,%[1]s/whole.csv?token=hush")
		fmt.Println(r.Sum(), strings.Contains(r.ToDebugString(), "ranges.csv"))
		fmt.Fprintln(os.Stderr, r.ToDebugString())
		sc.CSVFile[Date]("%[1]s/ranges.csv").Collect()`, address)
	for _, master := range []string{"local[2]", "local-cluster[2,1,1024]"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "job.ferro"), code)
		got := run(command(t, dir, "run", "--master", master, "-c", "spark.eventLog.enabled=true",
			"-c", "spark.eventLog.dir="+dir+"/events", "-c", "spark.log.level=DEBUG", "job.ferro"))
		got.expectError(t, server.URL+"/ranges.csv:2")
		logs := glob(t, dir+"/events/*")
		if shown := got.stderr + read(t, logs[0]); got.stdout != "12 true\n" || strings.Contains(shown, "hush") {
			t.Errorf("%s: stdout is %q, and a password may be in:\n%s", master, got.stdout, shown)
		}
	}
}
