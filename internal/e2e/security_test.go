//go:build linux

package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Two user ids that need no entry in the password file.
const (
	ownerID    = 54321
	strangerID = 54322
)

// account runs a rack's processes under another user id, in a home folder of that user's.
type account struct {
	*rack
	home string
	as   []string // the words that come before a command
}

// newAccounts skips the test unless it can change user ids. The accounts run a copy of ferro that they can read.
func newAccounts(t *testing.T) (owner, stranger *account) {
	if os.Geteuid() != 0 {
		t.Skip("only root can start processes under other user ids")
	}
	for _, tool := range []string{"setpriv", "curl"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
	r := newRack(t)
	r.check(errors.Join(os.Chmod(filepath.Dir(r.dir), 0o755), os.Chmod(r.dir, 0o755)))
	r.check(exec.Command("install", "-m", "755", binary, filepath.Join(r.dir, "ferro")).Run())
	return r.account(ownerID), r.account(strangerID)
}

func (r *rack) account(uid int) *account {
	home := filepath.Join(r.dir, fmt.Sprint("home", uid))
	r.check(errors.Join(os.Mkdir(home, 0o755), os.Chown(home, uid, uid)))
	settings := "ferro.go.path none\nspark.ui.port 0\nferro.executor.ui.port 0\n"
	r.check(os.WriteFile(filepath.Join(home, "spark-defaults.conf"), []byte(settings), 0o644))
	// The accounts share a group, as people on macOS do.
	return &account{r, home, []string{
		"setpriv", fmt.Sprint("--reuid=", uid), fmt.Sprint("--regid=", ownerID), "--clear-groups", "env",
		"HOME=" + home, "TMPDIR=" + home, "FERRO_CONF_DIR=" + home, "XDG_CACHE_HOME=" + home,
	}}
}

func (a *account) run(words ...string) *running {
	return a.start(a.home, slices.Concat(a.as, words)...)
}

func (a *account) ferro(args ...string) *running {
	return a.run(append([]string{filepath.Join(a.dir, "ferro")}, args...)...)
}

// curls demands a status of a request that this account makes.
func (a *account) curls(want int, args ...string) {
	a.t.Helper()
	curl := []string{"curl", "--silent", "--noproxy", "*", "--output", os.DevNull, "--write-out", "%{http_code}"}
	a.run(append(curl, args...)...).prints(fmt.Sprint(want))
}

func TestAnotherAccountIsRefusedEverywhere(t *testing.T) {
	owner, stranger := newAccounts(t)
	master := owner.adoptMaster(owner.ferro("master", "--port", "0", "--webui-port", "0"))
	url := owner.url
	worker := owner.ferro("worker", "--webui-port", "0", "--cores", "1", "--memory", "1g", url)
	driver := owner.ferro("--master", url, "-c", "spark.ui.enabled=true", "-c", "spark.eventLog.enabled=true",
		"-c", "spark.eventLog.dir=.")
	driver.say(`fmt.Println(sc.Range(0, 9).Map(n => n + 1).Sum(), "at", sc.UIWebURL())`)
	driverPages, masterPages := driver.pagesURL("45 at "), master.pagesURL("web UI at ")
	history := owner.ferro("history", "--port", "0", ".")

	const refusal = "it belongs to another account on this machine (uid 54321)"
	stranger.ferro("--master", url, "-e", smallJob).fails(refusal, "the same secret")
	stranger.ferro("worker", "--webui-port", "0", url).fails(refusal)
	// The server refuses by itself, when the client does not mind who it talks to.
	stranger.ferro("--master", url, "-c", "ferro.network.insecure=true", "-e", smallJob).fails("refuses another account")
	master.await("(uid 54322)")

	for _, pages := range []string{masterPages, worker.pagesURL("web UI at "), driverPages, history.pagesURL("")} {
		owner.curls(http.StatusOK, pages+"/")
		stranger.curls(http.StatusForbidden, pages+"/")
		stranger.curls(http.StatusOK, pages+"/metrics")
		stranger.curls(http.StatusOK, pages+"/healthz")
	}
	stranger.curls(http.StatusForbidden, driverPages+"/api/v1/applications")
	stranger.curls(http.StatusForbidden, "-X", "POST", driverPages+"/jobs/job/kill/?id=0")
	owner.curls(http.StatusSeeOther, "-X", "POST", driverPages+"/jobs/job/kill/?id=0")
	stranger.curls(http.StatusForbidden, "-X", "POST", masterPages+"/app/kill/?id="+owner.applicationID(driverPages))

	log := read(t, glob(t, owner.home+"/ferro/work/app-*/0/stderr")[0])
	stranger.curls(http.StatusForbidden, regexp.MustCompile(`metrics at (\S+/)metrics`).FindStringSubmatch(log)[1])

	owner.check(filepath.WalkDir(owner.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == owner.home || entry.Name() == "spark-defaults.conf" {
			return err
		}
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
	stranger.ferro("worker", "--work-dir", owner.home, url).fails("is not safe for executors' code and logs")
	driver.finish(0)
}

// The stranger's driver reaches the owner's executor through a master that admits everyone.
func TestAnExecutorRefusesAnotherAccountsDriver(t *testing.T) {
	owner, stranger := newAccounts(t)
	const anyone = "ferro.network.insecure=true"
	owner.master("-c", anyone) // It runs as root, which the worker trusts.
	owner.ferro("worker", "--webui-port", "0", "--cores", "1", "--memory", "1g", owner.url).await("registered with")
	driver := stranger.ferro("--master", owner.url, "-c", anyone, "-c", "spark.log.level=INFO", "-e", smallJob)
	driver.await("cannot connect to the executor")
	driver.await("refuses another account")
	if got := driver.stdout.String(); got != "" {
		t.Errorf("the job ran, and printed %q", got)
	}
}

func TestAnotherAccountCannotPoseAsTheMaster(t *testing.T) {
	owner, stranger := newAccounts(t)
	impostor := stranger.adoptMaster(
		stranger.ferro("master", "--port", "0", "--webui-port", "0", "-c", "ferro.network.insecure=true"))
	owner.ferro("--master", owner.url, "-e", smallJob).fails("it belongs to another account on this machine (uid 54322)")
	owner.ferro("worker", "--webui-port", "0", owner.url).fails("another account")
	owner.ferro("--master", owner.url, "-c", "spark.authenticate.secret=sesame", "-e", smallJob).fails("cannot prove")
	if log := impostor.stderr.String(); strings.Contains(log, "registered") {
		t.Errorf("the impostor said:\n%s", log)
	}
}

func TestASecretLetsAccountsShareACluster(t *testing.T) {
	owner, stranger := newAccounts(t)
	owner.env = append(owner.env, "FERRO_SECRET=sesame")
	master := owner.adoptMaster(owner.ferro("master", "--port", "0", "--webui-port", "0"))
	owner.ferro("worker", "--webui-port", "0", "--cores", "1", "--memory", "1g", owner.url)
	stranger.ferro("--master", owner.url, "-e", smallJob).prints("9\n")
	token := strings.TrimSpace(stranger.ferro("token").finish(0))
	stranger.curls(http.StatusOK, "--oauth2-bearer", token, master.pagesURL("web UI at ")+"/json")
}

func TestPagesAndEventLogsHidePasswords(t *testing.T) {
	r := newWatchedRack(t, "spark.eventLog.enabled true", "spark.eventLog.dir events", "spark.executorEnv.DB hush",
		"spark.my.url postgres://ann:hush@db/shop", "spark.my.licence hush", "spark.redaction.regex licen[sc]e")
	driver := r.ferro("--master", "local[1]")
	driver.say(`sc.SetJobGroup("g", "reads postgres://ann:hush@db")`)
	driver.say(`urls := sc.Parallelize([]string{"postgres://ann:hush@db"}).SetName("postgres://ann:hush@db").Cache()`)
	driver.say(`Try(func() { urls.Foreach(url => { panic(url + " or postgres://ann:hush@db") }) })`)
	driver.say(`fmt.Println("ready at", sc.UIWebURL())`)
	pages := driver.pagesURL("ready at ")
	api := "/api/v1/applications/" + r.applicationID(pages)
	shown := map[string]string{}
	for _, route := range []string{
		"/environment/", "/jobs/", "/jobs/job/?id=0", "/stages/stage/?id=0",
		api + "/environment", api + "/jobs", api + "/stages?details=true",
	} {
		shown[route] = r.serves(pages+route, http.StatusOK)
	}
	driver.finish(0)
	shown["the event log"] = read(t, glob(t, r.dir+"/events/*")[0])
	for where, text := range shown {
		if strings.Contains(text, "hush") || !strings.Contains(text, "postgres://ann:*********(redacted)@db") {
			t.Errorf("%s is:\n%s", where, text)
		}
	}
}

func TestPagesBeyondLoopbackAreEncrypted(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	r := newWatchedRack(t, "spark.authenticate.secret sesame")
	laptop, onLaptop := r.namespace("browser")
	server, onServer := r.namespace("pages")
	r.connect(laptop, server)
	master := r.start(r.dir, append(onServer, "ferro", "master", "--host", "10.9.0.2")...)
	master.await("web UI at https://10.9.0.2:8080")
	token := strings.TrimSpace(r.ferro("token").finish(0))

	browser := &account{r, r.dir, onLaptop}
	browser.curls(http.StatusTemporaryRedirect, "http://10.9.0.2:8080/json")
	browser.curls(http.StatusTemporaryRedirect, "--oauth2-bearer", token, "http://10.9.0.2:8080/json")
	browser.curls(http.StatusOK, "http://10.9.0.2:8080/healthz")
	browser.curls(http.StatusUnauthorized, "--insecure", "--location", "http://10.9.0.2:8080/json")
	browser.curls(http.StatusOK, "--insecure", "--oauth2-bearer", token, "https://10.9.0.2:8080/json")
}
