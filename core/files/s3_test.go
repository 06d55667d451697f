package files

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestS3(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *bucket{"fake": fakeBucket, "SeaweedFS": seaweedBucket} {
		t.Run(name, func(t *testing.T) {
			b := start(t)
			testSaves(t, b.System, b.place)
			t.Run("more objects than a page lists", b.testManyObjects)
			t.Run("large objects", b.testLargeObjects)
			t.Run("paths", b.testPaths)
		})
	}
}

func (b *bucket) testManyObjects(t *testing.T) {
	var want []string
	for i := range 1100 {
		want = append(want, fmt.Sprint(i))
		b.put(t, fmt.Sprintf("many/%04d.txt", i), want[i])
	}
	got, err := collect[string](b.System, input[string](Text, "s3://data/many"))
	must(t, err)
	equal(t, got, want)
}

func (b *bucket) testLargeObjects(t *testing.T) {
	rows := make([]Pair[int, string], 3000)
	for i := range rows {
		rows[i] = Pair[int, string]{i, strings.Repeat(fmt.Sprintf("%06d", i), 500) + "\n"}
	}
	for format, options := range map[Format][]string{CSV: nil, Parquet: {"compression=none"}} {
		in := input[Pair[int, string]](format, "s3://data/large/"+string(format))
		must(t, save(b.System, format, in.Path, [][]Pair[int, string]{rows}, options...))
		in.MinPartitions = 3
		got, err := collect[Pair[int, string]](b.System, in)
		must(t, err)
		equal(t, slices.Equal(got, rows), true)
	}
}

func (b *bucket) testPaths(t *testing.T) {
	for _, key := range []string{"logs/a/1 +é.log", "logs/a/_hidden", "logs/b/c/2.log", "logs-old/3.log"} {
		b.put(t, key, key)
	}
	for pattern, want := range map[string][]string{
		"s3://data/logs/a/":                          {"logs/a/1 +é.log"},
		"s3://data/logs/**/*.log":                    {"logs/a/1 +é.log", "logs/b/c/2.log"},
		"s3://data/logs-*,s3a://data/logs/b/c/2.log": {"logs-old/3.log", "logs/b/c/2.log"},
	} {
		got, err := collect[string](b.System, input[string](Text, pattern))
		must(t, err)
		equal(t, got, want)
	}
	wantError(t, errorOf(collect[string](b.System, input[string](Text, "s3://data/log"))), "does not exist: s3://data/log")
	wantError(t, errorOf(collect[string](b.System, input[string](Text, "s3://nowhere/x"))), "no bucket nowhere")
	wantError(t, save(b.System, Text, "s3://data/", [][]string{{"a"}}, "mode=overwrite"), "whole bucket")

	in := input[string](Text, "s3://data/logs-old/3.log")
	splits, err := b.Plan(t.Context(), in, 1)
	must(t, err)
	b.put(t, "logs-old/3.log", "LOGS-OLD/3.LOG")
	_, _, err = readSplit[string](b.System, in, splits[0])
	wantError(t, err, "has changed")
}

func TestS3ResumesABrokenResponse(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "in", "one\ntwo\nthree\n")
	var gets atomic.Int32
	b.when(func(w http.ResponseWriter, r *http.Request, server http.Handler) bool {
		if r.Header.Get("Range") == "" || gets.Add(1) > 2 {
			return false
		}
		if gets.Load() == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}
		whole := httptest.NewRecorder()
		server.ServeHTTP(whole, r)
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Bytes()[:5])
		return true
	})
	in := input[string](Text, "s3://data/in")
	in.MinPartitions = 1
	got, err := collect[string](b.System, in)
	must(t, err)
	equal(t, got, []string{"one", "two", "three"})
	equal(t, gets.Load(), 3)
}

func refuse(w http.ResponseWriter) bool {
	w.WriteHeader(http.StatusForbidden)
	fmt.Fprintf(w, "<Error><Code>InvalidAccessKeyId</Code><Message>no key %s</Message></Error>", testAccessKey)
	return true
}

func TestS3CommitThatFailsKeepsTheOldOutput(t *testing.T) {
	b := fakeBucket(t)
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"old"}}))
	before := b.snapshot(t, "out")
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return r.Method == http.MethodPost && r.URL.Query().Has("uploadId") &&
			strings.Contains(r.URL.Path, "part-00001") && refuse(w)
	})
	err := save(b.System, Text, "s3://data/out", [][]string{{"a"}, {"b"}}, "mode=overwrite")
	wantError(t, err, "access denied (InvalidAccessKeyId)")
	equal(t, strings.Contains(err.Error(), testAccessKey), false)
	equal(t, b.snapshot(t, "out"), before)
}

func TestS3CommitThatCannotDeleteIsReadAsNew(t *testing.T) {
	b := fakeBucket(t)
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"old"}}))
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		return r.URL.Query().Has("delete") && refuse(w)
	})
	wantError(t, save(b.System, Text, "s3://data/out", [][]string{{"new"}}, "mode=overwrite"),
		"the new rows are saved", "access denied")
	b.holds(t, "s3://data/out", "new")

	b.intercept.Store(nil)
	must(t, save(b.System, Text, "s3://data/out", [][]string{{"newer"}}, "mode=append"))
	equal(t, slices.Sorted(maps.Values(b.snapshot(t, "out"))), []string{"", "new\n", "newer\n"})
}

func TestS3TakesTheAWSEnvironment(t *testing.T) {
	b := fakeBucket(t)
	b.put(t, "in", "a")
	t.Setenv("AWS_ENDPOINT_URL_S3", b.settings.S3.Endpoint)
	t.Setenv("AWS_REGION", "eu-north-1")
	t.Setenv("AWS_ACCESS_KEY_ID", "from-the-environment")
	t.Setenv("AWS_SECRET_ACCESS_KEY", testSecretKey)
	b.when(func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		signature := r.Header.Get("Authorization")
		return (!strings.Contains(signature, "from-the-environment") ||
			!strings.Contains(signature, "eu-north-1")) && refuse(w)
	})
	got, err := collect[string](New(Settings{}), input[string](Text, "s3://data/in"))
	must(t, err)
	equal(t, got, []string{"a"})
}

func TestCredentialsInAPathAreRefusedUnrepeated(t *testing.T) {
	path := "s3a://key:very/secret@data/in"
	for _, err := range []error{errorOf(Declare(input[string](Text, path))),
		errorOf(fakeBucket(t).Begin(context.Background(), Output{Format: Text, Path: path}))} {
		wantError(t, err, "may not hold credentials")
		equal(t, strings.Contains(err.Error(), "very"), false)
	}
}
