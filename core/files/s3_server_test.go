package files

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	testAccessKey = "ferro-test-access"
	testSecretKey = "ferro-test-secret"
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

// seaweedBucket starts a real S3 server, whose program FERRO_TEST_WEED names.
func seaweedBucket(t *testing.T) *bucket {
	weed := os.Getenv("FERRO_TEST_WEED")
	if weed == "" {
		t.Skip("set FERRO_TEST_WEED to SeaweedFS's weed program")
	}
	dir := tree(t, "s3.json", fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List"]}]}`, testAccessKey, testSecretKey))
	args := []string{
		"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=50",
		"-s3", "-s3.config=" + dir + "/s3.json", "-s3.port.iceberg=0",
	}
	for _, part := range []string{"master", "volume", "filer", "s3"} {
		args = append(args, fmt.Sprintf("-%s.port.grpc=%d", part, freePort(t)))
	}
	for _, part := range []string{"master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%d", part, freePort(t)))
	}
	port := freePort(t)
	server := exec.CommandContext(t.Context(), weed, append(args, fmt.Sprintf("-s3.port=%d", port))...)
	server.Dir = dir
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // it was killed
	b := &bucket{}
	b.connect(t, fmt.Sprintf("127.0.0.1:%d", port))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for b.client.MakeBucket(ctx, "data", minio.MakeBucketOptions{}) != nil {
		must(t, ctx.Err())
		time.Sleep(200 * time.Millisecond)
	}
	return b
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (b *bucket) connect(t *testing.T, address string) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	b.settings = Settings{S3: S3Settings{Endpoint: "http://" + address, Region: "us-east-1", AccessKey: testAccessKey, SecretKey: testSecretKey}}
	b.System = New(b.settings)
	var err error
	b.client, err = minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(testAccessKey, testSecretKey, ""), Region: "us-east-1"})
	must(t, err)
}

func (b *bucket) when(intercept func(http.ResponseWriter, *http.Request, http.Handler) bool) {
	b.intercept.Store(&intercept)
}

func (b *bucket) put(t *testing.T, key, content string) {
	_, err := b.client.PutObject(t.Context(), "data", key, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{DisableContentSha256: true})
	must(t, err)
}

// snapshot maps the objects below a folder to their contents, and lists its unfinished uploads.
func (b *bucket) snapshot(t *testing.T, dir string) map[string]string {
	contents := map[string]string{}
	for object := range b.client.ListObjects(t.Context(), "data", minio.ListObjectsOptions{Prefix: dir + "/", Recursive: true}) {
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
