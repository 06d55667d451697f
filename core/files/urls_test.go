package files

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func webSystem(t *testing.T) (s *System, scratch string) {
	scratch = t.TempDir()
	s = New(Settings{ScratchDir: scratch})
	t.Cleanup(func() { must(t, s.Close()) })
	return s, scratch
}

func serveBytes(w http.ResponseWriter, r *http.Request, content []byte) {
	http.ServeContent(w, r, "", march4, bytes.NewReader(content))
}

func TestEachFormatIsReadFromAURL(t *testing.T) {
	rows := make([]zoned, 30_000)
	for i := range rows {
		rows[i] = zoned{"a zone", i}
	}
	for name, format := range map[string]Format{"csv": CSV, "csv.gz": CSV, "json": JSON, "parquet": Parquet} {
		dir, options := t.TempDir()+"/out", []string{"compression=none"}
		if strings.HasSuffix(name, ".gz") {
			options = []string{"compression=gzip"}
		}
		must(t, save(local, format, dir, [][]zoned{rows}, options...))
		content, err := os.ReadFile(dir + "/part-00000." + name)
		must(t, err)
		for _, ranges := range []bool{true, false} {
			var requests atomic.Int32
			address := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if requests.Add(1); ranges {
					serveBytes(w, r, content)
				} else {
					_, _ = w.Write(content)
				}
			})
			s, scratch := webSystem(t)
			in := input[zoned](format, address+"/rows."+name+"?columns=a,b")
			in.MinPartitions = 3
			got, err := collect[zoned](s, in)
			must(t, err)
			equal(t, fmt.Sprint(got) == fmt.Sprint(rows), true)
			equal(t, requests.Load() > 1, ranges)
			equal(t, len(snapshot(t, scratch)) == 0, ranges)
			must(t, s.Close())
			equal(t, snapshot(t, scratch), nil)
		}
	}
}

func TestAURLIsFollowedRetriedAndResumed(t *testing.T) {
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/empty":
			serveBytes(w, r, nil)
		case r.URL.Path == "/old":
			http.Redirect(w, r, "/new", http.StatusFound)
		case r.Referer() != "":
			w.WriteHeader(http.StatusBadRequest)
		case requests.Add(1) == 2:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case requests.Load() == 3:
			serveBytes(shortWriter{w, 3}, r, []byte("one\ntwo\n"))
		default:
			serveBytes(w, r, []byte("one\ntwo\n"))
		}
	})
	s, _ := webSystem(t)
	got, err := collect[Pair[string, string]](s, input[string](TextWithPath, address+"/old?key=1, "+address+"/empty"))
	must(t, err)
	equal(t, got, []Pair[string, string]{{address + "/old", "one"}, {address + "/old", "two"}})
}

type shortWriter struct {
	http.ResponseWriter
	most int
}

func (w shortWriter) Write(p []byte) (int, error) {
	n, _ := w.ResponseWriter.Write(p[:min(len(p), w.most)])
	return n, io.ErrShortWrite
}

func TestAURLsErrorsNameTheCauseAndNoSecret(t *testing.T) {
	var versions atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case user != "ann" || password != "hush,hush":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/bad.csv":
			serveBytes(w, r, []byte("Zone,N\na,x\n"))
		case r.URL.Path == "/changing":
			http.ServeContent(w, r, "", march4.Add(time.Duration(versions.Add(1))*time.Hour), strings.NewReader("Zone,N\n"))
		case r.URL.Path == "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "Zone,N\n")
		case r.URL.Path == "/loop":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	s, _ := webSystem(t)
	with := func(password, path string) string {
		return strings.Replace(address, "://", "://ann:"+password+"@", 1) + path + "?signature=hush"
	}
	for url, want := range map[string]string{
		with("hush,hush", "/bad.csv"):  address + "/bad.csv:2",
		with("hush,hush", "/changing"): "has changed",
		with("hush,hush", "/cut"):      "cannot download " + address + "/cut",
		with("hush,hush", "/loop"):     "too many redirects",
		with("hush,hush", "/none"):     "404",
		with("hush", "/bad.csv"):       "401",
		with("hush/hush", "/"):         "not valid",
		with("12/hush", "/"):           "not valid",
		with("hush%", "/"):             "not valid",
	} {
		err := errorOf(collect[zoned](s, input[zoned](CSV, url)))
		wantError(t, err, want)
		equal(t, strings.Contains(err.Error()+Shown(url), "hush"), false)
	}
	err := save(s, Text, with("hush", "/out"), [][]string{{"a"}})
	wantError(t, err, "can only be read")
	equal(t, strings.Contains(err.Error(), "hush"), false)
}
