package files

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"

	"github.com/ferro/ferro/core/files/s3test"
)

const (
	testAccessKey = s3test.AccessKey
	testSecretKey = s3test.SecretKey
)

// bucket is s3://data on a server of the test's own.
type bucket struct {
	*System
	settings Settings
	client   *minio.Client
	// intercept sees each request to the fake server first, and reports whether it has answered it.
	intercept atomic.Pointer[func(w http.ResponseWriter, r *http.Request, server http.Handler) bool]
}

func fakeBucket(t *testing.T) *bucket {
	b, fake := &bucket{}, gofakes3.New(s3mem.New()).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := b.intercept.Load(); intercept == nil || !(*intercept)(w, r, fake) {
			fake.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	b.connect(t, server.Listener.Addr().String())
	must(t, b.client.MakeBucket(t.Context(), "data", minio.MakeBucketOptions{}))
	return b
}

func seaweedBucket(t *testing.T) *bucket {
	b := &bucket{}
	b.connect(t, s3test.Start(t))
	return b
}

func (b *bucket) connect(t *testing.T, address string) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	b.settings = Settings{
		S3: S3Settings{
			Endpoint: "http://" + address, Region: "us-east-1", AccessKey: testAccessKey, SecretKey: testSecretKey,
			RetryInterval: 10 * time.Microsecond,
		},
	}
	b.System = New(b.settings)
	b.client = s3test.Client(t, address)
}

func (b *bucket) when(intercept func(http.ResponseWriter, *http.Request, http.Handler) bool) {
	b.intercept.Store(&intercept)
}

func (b *bucket) put(t *testing.T, key, content string) {
	_, err := b.client.PutObject(t.Context(), "data",
		key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
	must(t, err)
}

// snapshot maps the objects below a folder to their contents, and lists its unfinished uploads.
func (b *bucket) snapshot(t *testing.T, dir string) map[string]string {
	contents := map[string]string{}
	for object := range b.client.ListObjects(t.Context(), "data",
		minio.ListObjectsOptions{Prefix: dir + "/", Recursive: true}) {
		must(t, object.Err)
		body, err := b.client.GetObject(t.Context(), "data", object.Key, minio.GetObjectOptions{})
		must(t, err)
		content, err := io.ReadAll(body)
		must(t, err)
		contents[strings.TrimPrefix(object.Key, dir+"/")] = string(content)
	}
	for upload := range b.client.ListIncompleteUploads(t.Context(), "data", dir+"/", true) {
		if upload.Err == nil {
			contents[upload.Key] = "unfinished"
		}
	}
	return contents
}

func (b *bucket) place(name string) (string, func(*testing.T) map[string]string) {
	return "s3a://data/" + name, func(t *testing.T) map[string]string { return b.snapshot(t, name) }
}

// holds checks the lines of a path, in any order.
func (b *bucket) holds(t *testing.T, path string, want ...string) {
	t.Helper()
	got, err := collect[string](b.System, input[string](Text, path))
	must(t, err)
	equal(t, slices.Sorted(slices.Values(got)), want)
}

// answer sends one of S3's errors, and reports that the request has been answered.
func answer(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>the server says %s</Message></Error>", code, code)
	return true
}
