package files

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
)

// These tests have the server misbehave, or keep to the letter of a rule, as real ones do.

// with returns the bucket as a client with other settings sees it.
func (b *bucket) with(change func(*S3Settings)) *bucket {
	other := &bucket{settings: b.settings, client: b.client}
	change(&other.settings.S3)
	other.System = New(other.settings)
	return other
}

func isComplete(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
}

func isListing(r *http.Request) bool { return r.URL.Query().Has("list-type") }

// saved returns the sorted contents of everything below s3://data/out.
func (b *bucket) saved(t *testing.T) []string {
	b.intercept.Store(nil)
	return slices.Sorted(maps.Values(b.snapshot(t, "out")))
}

func TestS3RetriesAnErrorInsideASuccessfulDelete(t *testing.T) {
	b := fakeBucket(t)
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"old"}}))
	var deletes atomic.Int32
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if !r.URL.Query().Has("delete") || deletes.Add(1)%2 == 0 {
			return false
		}
		fmt.Fprint(w, "<DeleteResult><Error><Key>out/x</Key><Code>InternalError</Code></Error></DeleteResult>")
		return true
	})
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"new"}}, "mode=overwrite"))
	equal(t, b.saved(t), []string{"", "new\n"})
}

func TestS3KeepsASaveWhoseResponsesWereLost(t *testing.T) {
	b := fakeBucket(t)
	var seen sync.Map
	b.when(func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
		if !isComplete(r) && r.Method != http.MethodPut {
			return false
		}
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if _, again := seen.LoadOrStore(r.URL.String()+string(body), true); again {
			return false
		}
		server.ServeHTTP(httptest.NewRecorder(), r)
		return answer(w, http.StatusInternalServerError, "InternalError")
	})
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"a"}, {"b"}}))
	equal(t, b.saved(t), []string{"", "a\n", "b\n"})
}

func TestS3SavesAndAppendsWithNoRightToDelete(t *testing.T) {
	b := fakeBucket(t)
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return (r.URL.Query().Has("delete") || r.Method == http.MethodDelete) && refuse(w)
	})
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"a"}, nil}))
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"b"}}, "mode=append"))
	b.holds(t, "s3://data/out", "a", "b")
}

func TestS3OverwriteRemovesFolderMarkers(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "out/sub/old", "old")
	var deleted atomic.Bool
	b.when(func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
		// The fake server cannot store a key that ends in a slash.
		if r.URL.Query().Has("delete") {
			body, _ := io.ReadAll(r.Body)
			deleted.CompareAndSwap(false, bytes.Contains(body, []byte("<Key>out/sub/</Key>")))
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		if !isListing(r) || r.URL.Query().Get("prefix") != "out/" || r.URL.Query().Get("delimiter") != "" {
			return false
		}
		listing := httptest.NewRecorder()
		server.ServeHTTP(listing, r)
		fmt.Fprint(w, strings.Replace(listing.Body.String(), "<Contents>",
			"<Contents><Key>out/sub/</Key></Contents><Contents>", 1))
		return true
	})
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"new"}}, "mode=overwrite"))
	equal(t, deleted.Load(), true)
}

func TestS3OverwriteClearsTheMarkerOfAKilledEarlierRelease(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "out/Zone=a/part-00000.csv", "N\n1\n")
	b.put(t, "out/_INCOMPLETE-abc", "")
	for _, path := range []string{"s3://data/out", "s3://data/out/Zone=a"} {
		wantError(t, errorOf(collect[zoned](b.System, input[zoned](CSV, path))), "s3://data/out is incomplete")
	}
	must(t, save(b.System, CSV, "s3://data/out", [][]zoned{{{"a", 2}}}, "mode=overwrite", "partitionBy=Zone"))
	equal(t, b.saved(t), []string{"", "N\n2\n"})
}

func TestS3AbortsUploadsWhereOnlyWholeKeysCanBeListed(t *testing.T) {
	for name, listsBucket := range map[string]bool{"by key": false, "by bucket": true} {
		t.Run(name, func(t *testing.T) {
			b := fakeBucket(t)
			b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
				prefix := r.URL.Query().Get("prefix")
				if r.Method != http.MethodGet || !r.URL.Query().Has("uploads") ||
					strings.Contains(prefix, "part-") || prefix == "" && listsBucket {
					return false
				}
				fmt.Fprint(w, "<ListMultipartUploadsResult></ListMultipartUploadsResult>")
				return true
			})
			job, parts := stage(t, b.System, "s3://data/out", [][]zoned{{{"a", 1}}})
			must(t, errorOf(writePart(b.System, job, 0, []zoned{{"lost", 0}})))
			must(t, b.Commit(t.Context(), job, parts))
			job, _ = stage(t, b.System, "s3://data/out", [][]zoned{{{"failed", 0}}}, "mode=append")
			job.Partitions = 1
			must(t, b.Abort(t.Context(), job))
			equal(t, b.saved(t), []string{"", "Zone,N\na,1\n"})
		})
	}
}

func TestS3ResumesABodyThatStalls(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "in", "one\ntwo\nthree\n")
	var stalls atomic.Int32
	b.when(func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
		if r.Header.Get("Range") == "" || stalls.Add(-1) < 0 {
			return false
		}
		whole := httptest.NewRecorder()
		server.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=0-") {
			_, _ = w.Write(whole.Body.Bytes()[:5])
		}
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return true
	})
	impatient := b.with(func(s *S3Settings) { s.Timeout = 300 * time.Millisecond })
	stalls.Store(1)
	impatient.holds(t, "s3://data/in", "one", "three", "two")
	stalls.Store(1000)
	wantError(t, errorOf(collect[string](impatient.System, input[string](Text, "s3://data/in"))),
		"s3://data/in", "timeout")
}

func TestS3SendsPartsOfEqualSize(t *testing.T) {
	b := fakeBucket(t)
	var sizes []int64
	b.when(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if r.URL.Query().Has("partNumber") {
			sizes = append(sizes, r.ContentLength)
		}
		return false
	})
	line := strings.Repeat("x", 3<<20)
	must(t, save(b.System, Text, "s3://data/out", [][]string{slices.Repeat([]string{line}, 6)}))
	equal(t, sizes, []int64{8 << 20, 8 << 20, 2<<20 + 6})
}

func TestS3BacksOffForLongWhenThrottled(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "in", "a")
	var throttled atomic.Int32
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return r.Method == http.MethodGet && throttled.Add(-1) >= 0 && answer(w, http.StatusServiceUnavailable, "SlowDown")
	})
	throttled.Store(10)
	b.holds(t, "s3://data/in", "a")
	if testing.Short() {
		return
	}
	throttled.Store(1000)
	wantError(t, errorOf(collect[string](b.System, input[string](Text, "s3://data/in"))), "SlowDown")
	equal(t, throttled.Load(), 1000-21)
}

func TestS3StopsBackingOffWhenCancelled(t *testing.T) {
	b := fakeBucket(t)
	ctx, cancel := context.WithCancel(t.Context())
	b.when(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		defer cancel()
		return answer(w, http.StatusServiceUnavailable, "SlowDown")
	})
	patient := b.with(func(s *S3Settings) { s.RetryInterval = time.Hour })
	wantError(t, errorOf(patient.Plan(ctx, input[string](Text, "s3://data/in"), 1)), "canceled")
}

func TestS3ResumesAListingAtThePageThatFailed(t *testing.T) {
	b := fakeBucket(t)
	for _, name := range []string{"a", "b", "k=1/c", "k=1/d", "k=2/e", "z"} {
		b.put(t, "in/"+name, name)
	}
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		query := r.URL.Query()
		if isListing(r) {
			query.Set("max-keys", "3")
			r.URL.RawQuery = query.Encode()
		}
		return query.Has("continuation-token") && answer(w, http.StatusInternalServerError, "InternalError")
	})
	b.holds(t, "s3://data/in", "a", "b", "k=1/c", "k=1/d", "k=2/e", "z")
}

func TestS3WorksUnderAPolicyForOnePrefix(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "team/secret", "secret")
	var keys sync.Map // that exist: S3 answers 403 for those that do not
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		key := strings.TrimPrefix(r.URL.Path, "/data/")
		if r.Method == http.MethodPut || isComplete(r) {
			keys.Store(key, true)
		}
		_, exists := keys.Load(key)
		switch {
		case r.URL.Query().Has("delete"):
			return false
		case key == "":
			return !strings.HasPrefix(r.URL.Query().Get("prefix"), "team/data/") && refuse(w)
		}
		reads := r.Method == http.MethodGet || r.Method == http.MethodHead
		return (!strings.HasPrefix(key, "team/data/") || reads && !exists) && refuse(w)
	})
	must(t, save(b.System, Text, "s3://data/team/data", [][]string{{"a"}}))
	b.holds(t, "s3://data/team/data", "a")
	b.holds(t, "s3://data/team/data/part-*", "a")
	wantError(t, errorOf(collect[string](b.System, input[string](Text, "s3://data/team/data/none"))), "does not exist")
	wantError(t, errorOf(collect[string](b.System, input[string](Text, "s3://data/team/secret"))), "access denied")
	wantError(t, save(b.System, Text, "s3://data/team/other", [][]string{{"a"}}), "access denied")
}

func TestS3ReadsKeysWithADoubledSlash(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "d/a.txt", "a")
	b.put(t, "d//b.txt", "b")
	b.holds(t, "s3://data/d", "a", "b")
	b.holds(t, "s3://data/d/*.txt", "a", "b")
	b.holds(t, "s3://data/d//b.txt", "b")
}

func TestS3FollowsABucketToItsRegion(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusBadRequest} {
		b := fakeBucket(t)
		b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			w.Header().Set("x-amz-bucket-region", "eu-north-1")
			return !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") &&
				answer(w, status, "AuthorizationHeaderMalformed")
		})
		must(t, save(b.System, Text, "s3://data/out", [][]string{{"a"}}))
		b.with(func(*S3Settings) {}).holds(t, "s3://data/out", "a")
	}
}

func TestS3SavesWhereWritesCannotBeConditional(t *testing.T) {
	b := fakeBucket(t)
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		conditional := r.Header.Get("If-Match") != "" || r.Header.Get("If-None-Match") != ""
		return conditional && answer(w, http.StatusNotImplemented, minio.NotImplemented)
	})
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"a"}}))
	equal(t, b.saved(t), []string{"", "a\n"})
}

func TestS3EncryptsEveryObjectAsAsked(t *testing.T) {
	customerKey := base64.StdEncoding.EncodeToString(make([]byte, 32))
	for algorithm, want := range map[string]struct{ key, header string }{
		"SSE-KMS": {"alias/team", "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"},
		"SSE-C":   {customerKey, "X-Amz-Server-Side-Encryption-Customer-Key"},
	} {
		b := fakeBucket(t)
		b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			query := r.URL.Query()
			makesObject := r.Method == http.MethodPost && query.Has("uploads") || r.Method == http.MethodPut && len(query) == 0
			touchesBytes := query.Has("partNumber") || r.Header.Get("Range") != ""
			needed := makesObject || touchesBytes && algorithm == "SSE-C"
			return needed && r.Header.Get(want.header) != want.key && refuse(w)
		})
		encrypting := b.with(func(s *S3Settings) { s.Encryption, s.EncryptionKey = algorithm, want.key })
		must(t, save(encrypting.System, Text, "s3://data/out", [][]string{{"a"}, nil}))
		encrypting.holds(t, "s3://data/out", "a")
	}
}

func TestS3RefusesSettingsThatItCannotHonour(t *testing.T) {
	b := fakeBucket(t)
	for want, change := range map[string]func(*S3Settings){
		"algorithm=CSE-KMS": func(s *S3Settings) { s.Encryption = "CSE-KMS" },
		"is set without":    func(s *S3Settings) { s.EncryptionKey = "alias/team" },
		"acl.default": func(s *S3Settings) {
			s.Buckets = map[string]S3Settings{"data": {Endpoint: s.Endpoint, Unsupported: []string{"acl.default"}}}
		},
	} {
		wantError(t, save(b.with(change).System, Text, "s3://data/out", [][]string{{"a"}}), want)
	}
	equal(t, b.saved(t), nil)
}
