//go:build linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// markup would add an image to a page that took it for HTML, whether in text or in an attribute.
const markup = `"'><img src=x id=injected>`

// browser is a tab of headless Chromium.
type browser struct {
	*rack
	tab context.Context
}

func findChromium(t *testing.T) string {
	skipIfShort(t, "it drives a browser")
	for _, name := range []string{os.Getenv("FERRO_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("this test needs Chromium: install it (Debian's package is chromium), or give its path in FERRO_TEST_CHROMIUM")
	return ""
}

func (r *rack) browser(chromium string, more ...chromedp.ExecAllocatorOption) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, endWait := context.WithTimeout(context.Background(), 2*patience)
	ctx, endChromium := chromedp.NewExecAllocator(ctx, append(options, more...)...)
	tab, endTab := chromedp.NewContext(ctx)
	r.check(chromedp.Do(tab))
	messages, done := chromedp.Console(tab), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Source != "network" { // Network errors are expected, as when a page polls a driver that has gone.
				r.t.Errorf("the browser's console says: %v", message)
			}
		}
	}()
	r.t.Cleanup(func() {
		endTab()
		endChromium()
		endWait()
		<-done
	})
	return &browser{r, tab}
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T](script))
	b.check(err)
	return value
}

func (b *browser) open(url string, texts ...string) {
	b.t.Helper()
	b.check(chromedp.Do(b.tab, chromedp.Navigate(url)))
	b.shows(texts...)
}

// click follows a link or presses a button, and agrees to what the page asks.
func (b *browser) click(selector string, texts ...string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.tab,
		chromedp.Evaluate[chromedp.Void](fmt.Sprintf("window.confirm = () => true; document.querySelector(%q).click()",
			selector)))
	b.check(err)
	b.shows(texts...)
}

// shows waits for the texts, and demands that no markup took effect and that the page fits a phone.
func (b *browser) shows(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.eventually(fmt.Sprintf("%s shows %q", evaluate[string](b, "location.href"), text), func() bool {
			return strings.Contains(evaluate[string](b, "document.body.innerText"), text) || pause()
		})
	}
	if page := evaluate[string](b, "document.documentElement.outerHTML"); evaluate[int](b, "document.images.length") != 1 {
		b.t.Errorf("there is an image besides the logo in\n%s", page)
	}
	if evaluate[bool](b, "document.documentElement.scrollWidth > innerWidth") {
		b.t.Errorf("%s is wider than the window", evaluate[string](b, "location.href"))
	}
}

// pause sleeps and returns false. A polled condition ends in "|| pause()", so that it does not keep the browser busy.
func pause() bool {
	time.Sleep(100 * time.Millisecond)
	return false
}

func TestPagesInABrowser(t *testing.T) {
	chromium := findChromium(t)
	r := newWatchedRack(t, "spark.scheduler.mode FAIR", "spark.eventLog.enabled true", "spark.eventLog.dir events")
	master := r.master("--webui-port", "0").pagesURL("web UI at ")
	r.worker("--webui-port", "0")
	r.worker("--webui-port", "0")
	driver := r.ferro("run", "--master", r.url, "--name",
		markup, "-c", "spark.note="+markup, r.monitoringData("markup.ferro"), markup)
	b := r.browser(chromium)
	pages := driver.pagesURL("ready at ")
	id := r.applicationID(pages)

	b.check(chromedp.Do(b.tab, chromedp.EmulateViewport(380, 800)))
	b.open(master, markup)
	b.click(`a[href^="app/"]`, markup, "its jobs")
	b.click(`.lead a`, "Foreach at")
	b.tourApplication()
	b.open(pages + "/executors/")
	logs, err := filepath.Glob(filepath.Join(r.dir, "work", id, "*", "stderr"))
	r.check(err)
	b.click(`a[href$="stderr"]`, "stderr of executor")
	for _, path := range logs {
		log, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		r.check(err)
		fmt.Fprintln(log, "appended", markup)
		r.check(log.Close())
	}
	b.shows("appended " + markup)
	b.click(".brand", "Worker", markup)

	b.check(chromedp.Do(b.tab, chromedp.EmulateViewport(1300, 800)))
	b.open(pages, "running")
	b.seesProgress()
	b.check(chromedp.Do(b.tab, chromedp.EmulateViewport(380, 800)))
	b.shows("Cancel")
	b.click("#job-3 button", "job 3 was cancelled")
	driver.await("job 3 was cancelled")

	waiting := r.ferro("--master", r.url, "-e", "sc.Range(0, 1).Count()")
	b.open(master, "waiting", "no worker has", "Kill")
	b.click("tr:has(.waiting) button", "killed")
	waiting.finish(exitFailed)

	b.open(pages)
	driver.signal(syscall.SIGTERM)
	b.shows("no longer answers")
	b.open(r.ferro("history", "--port", "0").pagesURL(""), markup)
	b.click(`a[href*="`+id+`"]`, "cancelled")
	b.tourApplication()
}

func TestPagesInABrowserOnAnotherHostOverHTTPS(t *testing.T) {
	chromium := findChromium(t)
	r := newWatchedRack(t, "spark.authenticate.secret sesame", "spark.scheduler.mode FAIR", "ferro.ui.host 10.9.0.2")
	laptop, onLaptop := r.namespace("reader")
	servers, onServers := r.namespace("site")
	r.connect(laptop, servers)
	master := r.adoptMaster(r.start(r.dir, append(onServers, "ferro", "master", "--host", "10.9.0.2")...))
	worker := r.start(r.dir, slices.Concat(onServers, r.workerArgs("--host", "10.9.0.2"))...)
	driver := r.start(r.dir,
		append(onServers, "ferro", "run", "--master", r.url, "--name", "far", "-c", "spark.note="+markup,
			r.monitoringData("markup.ferro"), markup)...)
	sites := []string{driver.pagesURL("ready at "), worker.pagesURL("web UI at "), master.pagesURL("web UI at ")}
	token := strings.TrimSpace(r.ferro("token").finish(0))

	launcher := filepath.Join(r.dir, "chromium")
	script := fmt.Sprintf("#!/bin/sh\nexec %s '%s' \"$@\"\n", strings.Join(onLaptop, " "), chromium)
	r.check(os.WriteFile(launcher, []byte(script), 0o700))
	b := r.browser(launcher, chromedp.IgnoreCertErrors, // The certificates are self-signed.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 10.9.0.2"))
	for _, site := range sites { // The browser remembers each password, as it does one that is typed.
		b.open(strings.Replace(site, "https://", "https://ann:"+token+"@", 1))
	}

	b.open(strings.Replace(sites[2], "https://", "http://", 1), "far")
	b.click(`a[href^="app/"]`, "its jobs")
	b.click(`.lead a`, "Foreach at")
	b.tourApplication()
	b.click(`nav a[href="executors/"]`, "stderr")
	b.click(`a[href$="stderr"]`, "stderr of executor")
	if at := evaluate[string](b, "location.origin"); at != sites[1] || !strings.HasPrefix(at, "https://10.9.0.2:") {
		t.Errorf("the link to a log led to %s", at)
	}
	b.open(sites[0], "running")
	b.seesProgress()
	b.click("#job-3 button", "job 3 was cancelled")
	b.open(sites[2], "Kill")
	b.click("tbody button", "killed")
}

// seesProgress waits for the list of markup.ferro's jobs to change without being loaded again.
func (b *browser) seesProgress() {
	b.t.Helper()
	const progress = `document.querySelector("#job-3 td:has(.meter)").innerText`
	before := evaluate[string](b, "window.sameDocument = true; "+progress)
	b.eventually("the page updates itself", func() bool {
		return evaluate[bool](b, fmt.Sprintf("sameDocument && %s != %q", progress, before)) || pause()
	})
}

func TestAnOpenTabFollowsWhatChanges(t *testing.T) {
	chromium := findChromium(t)
	r := newWatchedRack(t)
	b := r.browser(chromium)
	first := r.ferro("--name", "first-shell")
	first.say(`r := sc.Range(0, 9, 2).SetName("digits").Cache(); r.Count(); fmt.Println("ready at", sc.UIWebURL())`)
	pages := first.pagesURL("ready at ")
	b.open(pages+"/storage/", "digits", "first-shell")
	b.click("tbody a", "2 / 2")
	first.say("r.Unpersist()")
	b.shows("Not found")

	b.open(pages)
	first.finish(0)
	r.ferro("--name", "second-shell", "-c", "spark.ui.port="+pages[strings.LastIndex(pages, ":")+1:])
	b.shows("second-shell")
}

// tourApplication goes by links from the list of jobs through the pages of markup.ferro.
func (b *browser) tourApplication() {
	b.t.Helper()
	b.click("#job-1 a", "group "+markup, "pool "+markup, "skipped", "cached", "pairs.ReduceByKey((a, b) => a + b, 2)")
	const nodeNames = `[...document.querySelectorAll(".node mark")].map(m => m.innerText.split("(")[0]).join(" ")`
	if got := evaluate[string](b, nodeNames); got != "Parallelize Map ReduceByKey ReduceByKey Count" {
		b.t.Errorf("the graph's nodes are %s", got)
	}
	b.click(".stage.complete a", "Timeline", "Median", "Shuffle rows read")
	if bars := evaluate[int](b,
		`[...document.querySelectorAll(".lane b")].filter(b => b.offsetWidth > 0).length`); bars != 2 {
		b.t.Errorf("the timeline has %d bars", bars)
	}
	b.click(`nav a[href="stages/"]`, "failed")
	b.click("tr:has(small.bad) a", markup, "markup.ferro:11", "panic(key) // <img src=x id=quoted>", "4 failed attempts")
	b.click(`#tasks a[href*="duration"]`, "retry 3")
	b.click(`nav a[href="storage/"]`, markup)
	b.click("tbody a", markup, "<img src=x id=typed>", "2 / 2")
	b.click(`nav a[href="executors/"]`, "stderr")
	b.click(`nav a[href="pools/"]`, markup, "default")
	b.click(`nav a[href="environment/"]`, "spark.note\t"+markup)
}
